"""A document as the arrays that the network reads."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import xxhash
from numpy.typing import NDArray

from coref_lib.documents.document import Document
from coref_lib.encoder.transcript import lines_of, speakers_of, turns_of
from coref_lib.mentions.lexicon import PRONOUNS
from coref_lib.runtime.arrays import Integers, Mask

if TYPE_CHECKING:
    from tokenizers import Tokenizer

CODE_BITS = 128
_EMPTY_WORDS = frozenset("the a an of in and to for on at that this these those 's ’s".split())


class Subwords(NamedTuple):
    """All but `ids` have an entry for each word."""

    ids: Integers
    firsts: Integers  # the place of its first subword
    lasts: Integers
    sentences: Integers
    turns: Integers
    speakers: Integers
    codes: NDArray[np.uint8]  # random bits, the same for the forms of one word
    has_content: Mask


def _code(word: str) -> bytes:
    form = PRONOUNS.get(word) or (word.removesuffix("s") if len(word) > 3 else word)
    return xxhash.xxh3_128_digest(form.encode(errors="replace"))


def subwords_of(document: Document, tokenizer: "Tokenizer") -> Subwords:
    """The document must have words."""
    turns = turns_of(document)
    subwords: list[int] = []
    firsts, lasts = [], []
    for line in lines_of(document, turns):
        encoded = tokenizer.encode(line.text, add_special_tokens=False)
        starts, ends = np.array(encoded.offsets, np.int64).reshape(-1, 2).T
        firsts.append(len(subwords) + np.searchsorted(ends, line.starts, "right"))
        lasts.append(len(subwords) + np.searchsorted(starts, line.ends) - 1)
        subwords += encoded.ids
    # A word that the tokeniser drops is read as the subword beside it.
    subwords = subwords or [0]
    first = np.minimum(np.concatenate(firsts), len(subwords) - 1)
    words = document.lowered
    return Subwords(
        np.array(subwords),
        first,
        np.maximum(np.concatenate(lasts), first),
        np.array(document.sentence_of),
        turns,
        speakers_of(document),
        np.frombuffer(b"".join(map(_code, words)), np.uint8).reshape(len(words), -1),
        np.array([word[:1].isalnum() and word not in _EMPTY_WORDS for word in words]),
    )
