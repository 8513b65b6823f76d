"""How scripts differ, and noticing text that the English models cannot serve."""

import re
from collections import Counter
from collections.abc import Iterable

import regex

from coref_lib.documents.batches import Tally
from coref_lib.documents.document import Document
from coref_lib.runtime.memo import Memo

# A character of Chinese, Japanese, Thai and their like, as a pattern for `regex`.
UNSPACED = r"[\p{Line_Break=ID}\p{Line_Break=CJ}\p{Line_Break=SA}]"
_UNSPACED = regex.compile(UNSPACED)
_WRAPPED = regex.compile(rf"(?<={UNSPACED})\r?\n(?={UNSPACED})")
_NOT_LATIN = re.compile(r"[^\0-ɏ]")
_ENGLISH = frozenset(
    """the and that it with he she they you his this are be have has not from or were been their
    its which who what would can there but your""".split()
)
_SHARED = frozenset("of to is for was her had by at we will my".split())  # with Dutch and others
# No English words, and no parts of names.
_FOREIGN = frozenset(
    """het een en niet ik zijn hij zij ze dat te voor haar und ist nicht ein eine sie das ich zu
    mit auf hatte les est une il elle que qui pas dans una por ella su lo se es che della è não
    uma ele ela och att og ikke är han hun nie się jest ve bir""".split()
)
_LISTED = {word: n for n, words in enumerate((_ENGLISH, _SHARED, _FOREIGN)) for word in words}
_UNLISTED, _NO_WORD = 3, 4


def is_unspaced(word: str) -> bool:
    return word[:1].isalpha() and bool(_UNSPACED.match(word))


def is_capitalised(word: str) -> bool:
    """In a script without capitals, any word counts."""
    return word[:1].isalpha() and not word[:1].islower()


def unwrapped_ideographs(text: str) -> str:
    """In an unspaced script, the end of a line stands for no space."""
    return _WRAPPED.sub("", text)


def _kind_of(word: str) -> int:
    return _LISTED.get(word.lower(), _UNLISTED) if word.isalpha() else _NO_WORD


_KINDS = Memo(_kind_of, 1 << 16)


def is_plainly_not_english(document: Document) -> bool:
    """Most letters are not Latin, or the commonest English words are absent or outnumbered."""
    words = document.words[:300]
    if not "".join(words).isascii():
        letters = "".join(filter(str.isalpha, words))
        if 10 <= len(letters) < 2 * len(_NOT_LATIN.findall(letters)):
            return True
    kinds = bytes(map(_KINDS.__getitem__, words))
    english, shared, foreign, others = map(kinds.count, range(_NO_WORD))
    count = english + shared + foreign + others
    return foreign > max(english, 1) or (count >= 15 and english + shared < 0.04 * count)


def count_foreign(documents: Iterable[Document]) -> Tally:
    foreign = [document.id for document in documents if is_plainly_not_english(document)]
    return Tally(Counter(not_english=len(foreign)), not_english=foreign[:1]) if foreign else Tally()
