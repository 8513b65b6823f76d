"""Cutting a document into words, and into passages that a parser takes in little memory."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from coref_lib.documents.document import Document
from coref_lib.documents.escapes import AS_WRITTEN
from coref_lib.formats.raw import check_length

PASSAGE_WORDS = 2_000
_LINE = re.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")
# The tokeniser's time is quadratic in an unbroken run, so a long one is taken as a word.
_LONG_RUN = re.compile(r"((?<!\S)\S{200,})")
_WRAPPED = range(40, 101)  # the lengths of lines that an editor may have broken


class Passage(NamedTuple):
    words: list[str]
    opens_sentence: list[bool | None]  # None leaves it to the parser


def tokenise(document: Document, tokenizer: Callable[[str], Any]) -> Document:
    """A raw text's words, each an exact slice of it. Its sentences are still its paragraphs."""
    text = (document.raw_text or "").replace("\ufeff", " ")  # a byte order mark is no word
    words: list[str] = []
    starts, previous_end, previous_length = [], 0, 0
    for line in _LINE.finditer(text):
        if not (content := " ".join(line[0].split())):
            continue
        gap = text[previous_end : line.start()].replace("\r\n", "\n")
        runs_on = len(gap) == 1 and (content[0].islower() or previous_length in _WRAPPED)
        if not (words and runs_on):
            starts.append(len(words))
        for number, part in enumerate(_LONG_RUN.split(content)):
            words += [part] if number % 2 else [token.text for token in tokenizer(part.strip())]
        check_length(len(words), 1)
        previous_end, previous_length = line.end(), len(content)
    return replace(document, words=words, sentence_starts=starts)


def passages_of(document: Document, keep_sentences: bool) -> Iterator[Passage]:
    words = [AS_WRITTEN.get(word, word) for word in document.words]
    opens: list[bool | None] = [False if keep_sentences else None] * len(words)
    for start in document.sentence_starts:
        opens[start] = True
    cuts = [0]
    while len(words) - cuts[-1] > PASSAGE_WORDS:
        places = range(cuts[-1] + PASSAGE_WORDS, cuts[-1] + PASSAGE_WORDS // 2, -1)
        cuts.append(max(places, key=lambda at: (opens[at] is True, _after_a_stop(words, at))))
    for start, end in pairwise([*cuts, len(words)]):
        yield Passage(words[start:end], [True, *opens[start + 1 : end]])


def _after_a_stop(words: list[str], at: int) -> bool:
    return words[at - 1] in (".", "?", "!") and words[at][:1].isupper()
