"""Noticing text that the English models cannot serve."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from math import ceil

from coref_lib.documents.batches import Tally
from coref_lib.documents.document import Document

_NOT_LATIN = re.compile(r"[^\0-ɏ]")
_ENGLISH = frozenset(
    """the of and to is that it for was with he she they you his her this are be have has had not
    from by at or were been their we its which who what will would can there but my your""".split()
)


def is_plainly_not_english(document: Document) -> bool:
    """Most letters are not Latin, or the commonest English words are all but absent."""
    words = list(filter(str.isalpha, document.words[:300]))
    letters = "".join(words)
    if not letters.isascii() and 10 <= len(letters) < 2 * len(_NOT_LATIN.findall(letters)):
        return True
    enough, common = ceil(0.04 * len(words)), filter(_ENGLISH.__contains__, map(str.lower, words))
    return len(words) >= 15 and len(list(islice(common, enough))) < enough


def count_foreign(documents: Iterable[Document]) -> Tally:
    foreign = [document.id for document in documents if is_plainly_not_english(document)]
    return Tally(Counter(not_english=len(foreign)), not_english=foreign[:1]) if foreign else Tally()
