"""What `constituents.dependencies` gives, straight from a tree column, with no object for a phrase.

The head rules stay in Python. They are asked once for each kind of phrase, which is known by a
digest of its label and its children's.
"""

from array import array

import numpy as np
from numpy.typing import NDArray

from coref_lib.documents.treebank_notation import TreeColumn, parse_bit
from coref_lib.mentions.constituents import RELATIONS, attach
from coref_lib.mentions.vocabulary import TAGS, number_of
from coref_lib.runtime.arrays import Integers
from coref_lib.runtime.kernels import kernel
from coref_lib.runtime.memo import Memo

_NAMES = np.array(RELATIONS, object)
_HEAD = RELATIONS.index("root")  # a child's role, and the relation of a word that stays a head
_MOST_REMEMBERED = 1 << 17


def _packed(bit: str) -> bytes:
    """How many phrases open on a word, how many close, and the labels of the first."""
    labels, closed = parse_bit(bit) or ([], 0)
    return array("i", [len(labels), closed, *map(number_of, labels)]).tobytes()


_BITS, _ROLES = Memo(_packed, _MOST_REMEMBERED), dict[int, bytes]()


def dependencies(trees: TreeColumn, tags: list[str]) -> tuple[list[int], list[str]]:
    stream = np.frombuffer(bytearray().join(map(_BITS.__getitem__, trees.bits)), np.int32)
    labels, children, starts, digests = _nodes(stream, TAGS.rows(tags)["name"].copy())
    roles = list(map(_ROLES.get, digests.tolist()))
    if None in roles:
        spelled = {number_of(label): label for label in (*{*tags}, *trees.labels())}
        if len(_ROLES) > _MOST_REMEMBERED:
            _ROLES.clear()
        for phrase in (number for number, known in enumerate(roles) if known is None):
            own = [len(tags) + phrase, *children[starts[phrase] : starts[phrase + 1]]]
            found = _roles(*map(spelled.__getitem__, labels[own].tolist()))
            roles[phrase] = _ROLES[digests.item(phrase)] = found
    joined = np.frombuffer(bytearray().join(roles), np.uint8)  # type: ignore[arg-type]
    governors, relations = _attached(len(tags), children, starts, joined)
    return governors.tolist(), _NAMES[relations].tolist()


def _roles(label: str, *children: str) -> bytes:
    relations = dict(attach(label, children)[1])
    return bytes(RELATIONS.index(relations.get(child, "root")) for child in range(len(children)))


@kernel
def _nodes(
    stream: NDArray[np.int32], tags: NDArray[np.int32]
) -> tuple[Integers, Integers, Integers, Integers]:
    """Words, and then phrases as they close. Phrase p has children[starts[p] : starts[p + 1]]."""
    words, phrases = len(tags), len(stream) - 2 * len(tags)
    labels, children = np.empty(words + phrases, np.int64), np.empty(words + phrases, np.int64)
    starts, digests = np.zeros(phrases + 1, np.int64), np.empty(phrases, np.int64)
    orphans, unclosed = np.empty(words, np.int64), np.empty((phrases, 2), np.int64)
    at = waiting = depth = phrase = 0
    for word in range(words):
        opened, closed = stream[at], stream[at + 1]
        for place in range(at + 2, at + 2 + opened):
            unclosed[depth, 0], unclosed[depth, 1] = stream[place], waiting
            depth += 1
        at += 2 + opened
        labels[word], orphans[waiting] = tags[word], word
        waiting += 1
        for _ in range(closed):
            depth -= 1
            digest, first, end = unclosed[depth, 0], unclosed[depth, 1], starts[phrase]
            labels[words + phrase] = digest
            for place in range(first, waiting):
                children[end] = orphans[place]
                digest = (digest * 0x2545F4914F6CDD1D + labels[orphans[place]]) * 0x2545F4914F6CDD1D
                digest ^= digest >> 32
                end += 1
            # With the number of children, so that even a false match has a role for each.
            digests[phrase], starts[phrase + 1] = digest << 22 | waiting - first, end
            orphans[first], waiting = words + phrase, first + 1
            phrase += 1
    return labels, children, starts, digests


@kernel
def _attached(
    words: int, children: Integers, starts: Integers, roles: NDArray[np.uint8]
) -> tuple[Integers, Integers]:
    governors, relations = np.full(words, -1), np.full(words, _HEAD)
    heads = np.arange(words + len(starts) - 1)
    for phrase in range(len(starts) - 1):
        for child in range(starts[phrase], starts[phrase + 1]):
            if roles[child] == _HEAD:
                heads[words + phrase] = heads[children[child]]
        for child in range(starts[phrase], starts[phrase + 1]):
            if roles[child] != _HEAD:
                word = heads[children[child]]
                governors[word], relations[word] = heads[words + phrase], roles[child]
    return governors, relations
