"""Which document of a response answers which document of a key."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from coref_lib.document import Document, document_id
from coref_lib.errors import InputError, quoted

Name = tuple[str, int | None]  # a name and a part

_ESCAPES = {
    **{"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"},
    **{"\\/": "/", "\\*": "*", "_": " "},
}
# What stands for a word that is left out: in CoNLL-U, in OntoNotes without its licensed text, and
# in the reference scorer's own keys.
_PLACEHOLDERS = frozenset(["_", "[WORD]", "jnk"])


def _last_step(name: str) -> str:
    return name.rpartition("/")[2]


# Ever looser ways to spell a name. At each, two documents pair if no third is spelt the same.
_SPELLINGS: tuple[Callable[[str, int | None], set[Hashable]], ...] = (
    lambda name, part: {(name, part)},
    lambda name, part: {document_id(name, part)},
    lambda name, part: {document_id(name, part or None), document_id(name, part)},
    lambda name, part: {document_id(_last_step(name), p) for p in (part, part or None)},
)


def pair_names(key: Sequence[Name], response: Sequence[Name]) -> dict[int, int]:
    """For each key document that has one, the index of its response."""
    if len(key) == len(response) == 1:
        return {0: 0}
    pairs: dict[int, int] = {}
    for spell in _SPELLINGS:
        taken = set(pairs.values())
        keys: dict[Hashable, list[int]] = defaultdict(list)
        responses: dict[Hashable, list[int]] = defaultdict(list)
        for names, done, found in ((key, pairs, keys), (response, taken, responses)):
            for index, name in enumerate(names):
                for spelling in () if index in done else spell(*name):
                    found[spelling].append(index)
        for spelling in sorted(keys, key=str):
            if len(keys[spelling]) == len(responses[spelling]) == 1:
                (k,), (r,) = keys[spelling], responses[spelling]
                if k not in pairs and r not in taken and _may_pair(key[k], response[r]):
                    pairs[k] = r
                    taken.add(r)
    return pairs


def _may_pair(first: Name, second: Name) -> bool:
    """A name may lack its folders, but nw/a and bc/a are two documents."""
    folders = [name.rpartition("/")[0] for name, _ in (first, second)]
    shorter, longer = sorted(folders, key=len)
    return not shorter or f"/{longer}".endswith(f"/{shorter}")


def plain_word(word: str) -> str:
    """A word without the escapes of treebanks."""
    if word in ("/.", "/?", "/-"):
        return word[1]
    for escape, character in _ESCAPES.items():
        word = word.replace(escape, character)
    return word


def require_same_words(key: Document, response: Document) -> None:
    """Offsets mean the same only over the same words. A file may leave its words out."""
    if key.words == response.words or {"-"} in (set(key.words), set(response.words)):
        return _require_same_length(key, response)
    for offset, (expected, found) in enumerate(zip(key.words, response.words, strict=False)):
        if expected == found or _PLACEHOLDERS & {expected, found}:
            continue
        if plain_word(expected) != plain_word(found):
            raise InputError(
                f"word {offset + 1} of {quoted(key.id)} is {quoted(found)} here "
                f"but {quoted(expected)} in the key"
            )
    _require_same_length(key, response)


def _require_same_length(key: Document, response: Document) -> None:
    if len(key.words) != len(response.words):
        raise InputError(
            f"{quoted(key.id)} has {len(response.words)} words here but {len(key.words)} in the key"
        )
