"""The starred columns of CoNLL-2012: parse trees and named entities."""

import re
from collections.abc import Sequence
from functools import lru_cache

from coref_lib.documents import limits
from coref_lib.documents.document import Phrase
from coref_lib.runtime.errors import InputError, quoted

_BIT = re.compile(r"((?:\([^()*]*)*)(\*?)(\)*)")
_FUNCTION_TAGS = re.compile(r"(?<=[A-Z])[-=].*")


@lru_cache(maxsize=1 << 16)
def _parse_bit(bit: str) -> tuple[list[str], int] | None:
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
        parsed = _parse_bit(bit)
        if parsed is None:
            if bit in ("-", "_"):
                continue
            raise InputError(f"{quoted(bit)} is no part of a {what}", line=lines[word - offset])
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
