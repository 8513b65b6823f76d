"""How treebanks write brackets and quotation marks, and the starred columns of CoNLL-2012."""

import re
from collections import UserList
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise

from coref_lib.documents import limits
from coref_lib.documents.document import Phrase
from coref_lib.runtime.errors import InputError, quoted
from coref_lib.runtime.memo import Memo

BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
QUOTES = {"``": '"', "''": '"'}
# Given words as a parser met them in running text. An empty word must still be something.
AS_WRITTEN = BRACKETS | QUOTES | {"/.": ".", "/?": "?", "": "_"}
_BIT = re.compile(r"((?:\([^()*]*)*)(\*?)(\)*)")
_MOST_AT_ONCE = 100  # phrases that open on one word, unless the column gets a closer look
_FUNCTION_TAGS = re.compile(r"(?<=[A-Z])[-=].*")


def unbroken(word: str) -> str:
    """Without soft hyphens, which only say where a line may break."""
    return word.replace("\xad", "")


@lru_cache(maxsize=1 << 16)
def parse_bit(bit: str) -> tuple[list[str], int] | None:
    """The labels that open on a word, and how many phrases close."""
    match = _BIT.fullmatch(bit)
    if match is None:
        return None
    return [_FUNCTION_TAGS.sub("", label) for label in match[1].split("(")[1:]], len(match[3])


def read_phrases(bits: Sequence[str], offset: int, lines: Sequence[int], what: str) -> list[Phrase]:
    """The phrases of one sentence that begins at word `offset`, children before their parent."""
    phrases = []
    unclosed: list[tuple[str, int]] = []
    for word, bit in enumerate(bits, offset):
        if bit == "*":
            continue
        parsed = parse_bit(bit)
        if parsed is None:
            if bit in ("-", "_"):
                continue
            raise InputError(f"{quoted(bit)} is not part of a {what}", line=lines[word - offset])
        labels, closed = parsed
        for label in labels:
            unclosed.append((label, word))
        if not closed <= len(unclosed) <= limits.TREE_DEPTH:
            too_deep = f"is more than {limits.TREE_DEPTH:,} levels deep"
            cause = "closes a bracket that it never opened" if closed > len(unclosed) else too_deep
            raise InputError(f"the {what} {cause}", line=lines[word - offset])
        while closed:
            label, start = unclosed.pop()
            phrases.append((label, start, word + 1))
            closed -= 1
    if unclosed:
        cause = f"the {what} leaves {quoted(unclosed[-1][0])} open at the end of the sentence"
        raise InputError(cause, line=lines[-1])
    return phrases


def _deepening(bit: str) -> int:
    """How many more phrases open on a word than close. It is past the limit for an odd cell."""
    parsed = ([], 0) if bit in ("-", "_") else parse_bit(bit)
    if parsed is None or len(parsed[0]) > _MOST_AT_ONCE:
        return limits.TREE_DEPTH
    return len(parsed[0]) - parsed[1]


_DEEPENING = Memo(_deepening, 1 << 16)


class TreeColumn(UserList[Phrase]):
    """A column's phrases. Resolving needs no list of a tree's, so that is made on demand."""

    def __init__(self, bits: list[str]) -> None:
        self.bits = bits

    @cached_property
    def data(self) -> list[Phrase]:  # type: ignore[override]
        return read_phrases(self.bits, 0, (), "")

    def __bool__(self) -> bool:
        return any("(" in bit for bit in self.bits)

    def labels(self) -> set[str]:
        return {label for bit in {*self.bits} for label in (parse_bit(bit) or [[]])[0]}


def read_trees(bits: list[str], starts: list[int], lines: Sequence[int], what: str) -> TreeColumn:
    """From a cell and a line for each word, and the first word of each sentence."""
    depths = [0, *accumulate(map(_DEEPENING.__getitem__, bits))]
    is_shallow = min(depths) == 0 and max(depths) < limits.TREE_DEPTH - _MOST_AT_ONCE
    if not is_shallow or depths[-1] or any(map(depths.__getitem__, starts)):
        for start, end in pairwise([*starts, len(bits)]):
            read_phrases(bits[start:end], start, lines[start:end], what)
    return TreeColumn(bits)
