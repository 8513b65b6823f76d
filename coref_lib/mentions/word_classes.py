"""Classes of words that are used alike, from scripts/word_classes.py. They never change."""

import gzip
from functools import cache
from pathlib import Path

import numpy as np

from coref_lib.mentions import lexicon

PATH = Path(__file__).with_name("word_classes.txt.gz")
Classes = tuple[int, int, int]  # coarse, middle and fine, each from 1
NO_CLASSES = 0, 0, 0


@cache
def listed_words() -> dict[str, Classes]:
    """The file has a line of words, and one of their classes in each clustering."""
    words, *lines = gzip.decompress(PATH.read_bytes()).decode().splitlines()
    columns = (np.fromstring(line, np.int64, sep=" ").tolist() for line in lines)
    return dict(zip(words.split(), zip(*columns, strict=True), strict=True))


def classes_of(word: str) -> Classes:
    listed = listed_words()
    return listed.get(word) or listed.get(word.lower()) or listed.get(word.title(), NO_CLASSES)


def is_a_common_word(word: str) -> bool:
    """One that is written in lower case too. WordNet also lists famous people and places."""
    form = word.lower()
    field = lexicon.senses_of(lexicon.singular_of(form))[0]
    return form in listed_words() or field not in ("", "person", "location") or form.isdigit()
