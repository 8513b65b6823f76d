"""Words and sentences in any script, by the properties that Unicode gives to characters."""

from dataclasses import replace

import numpy as np
import regex

from coref_lib.documents.document import Document
from coref_lib.documents.language import UNSPACED
from coref_lib.documents.offsets import paragraphs_of
from coref_lib.documents.quotation_marks import GERSHAYIM
from coref_lib.formats.annotated.format import check_length

_LETTER = rf"(?:(?!{UNSPACED})[\p{{L}}\p{{M}}\p{{N}}]|[\xad\u200c\u200d](?=\p{{L}}))"
_WORDS = (
    # An address, in which nothing is a mention.
    r"(?:[A-Za-z]{2,15}://|www\.|[A-Za-z0-9_.+-]{1,64}@)[!#-&*-;=?-Z_a-z~]*[A-Za-z0-9/]",
    rf"{_LETTER}++(?:(?:_++|(?<=\d)[.,:](?=\d)|{GERSHAYIM}){_LETTER}++)*+",
    r"\p{Katakana}[\p{Katakana}ー\p{M}]*+",
    r"\.++|-++|\x1b\[[0-9;]{0,40}m",  # the last is a terminal's colour
    r"(?=[\p{Extended_Pictographic}\p{Regional_Indicator}])\X",
    r"[^ ]\p{M}*+",  # so an apostrophe stands alone, and each character of an unspaced script
)
_WORD = regex.compile("|".join(_WORDS))

# An initial, an ordinal, or a title such as Mme. No mention crosses the end of a sentence.
_SHORT = r"\b(?:\p{L}|\d{1,2}|\p{Lu}\p{Ll}|[B-DF-HJ-NP-TV-Z][b-df-hj-np-tv-xz]{1,3}[ae]?|Prof)"
_STOP = r"\p{Sentence_Break=STerm}"
_CLOSING = r"""(?:[\p{Pe}\p{Pf}"']|\p{Pi}(?= )| »(?= ))*+"""
_SENTENCE_END = regex.compile(
    rf"(?:(?:(?<!{_SHORT})\.|\.(?! )|…|{_STOP}){_CLOSING} |(?![?!]){_STOP}{_CLOSING})"
    rf"(?![\p{{Ll}},;:.…]|{_STOP})"
)


def segmented(document: Document) -> Document:
    """With the words of its raw text, which are all of that but the white space."""
    words: list[str] = []
    spaced, starts, sizes = list[bool](), list[int](), list[int]()
    for paragraph in paragraphs_of(document.raw_text or ""):
        text, first = " ".join(paragraph.split()), len(words)
        ends = {0, *(match.end() for match in _SENTENCE_END.finditer(text))}
        for match in _WORD.finditer(text):
            if (start := match.start()) in ends:
                starts.append(len(words))
            spaced.append(not start or text[start - 1] == " ")
            words.append(match[0])
            check_length(len(words), 1)
        sizes.append(len(words) - first)
    paragraphs = np.repeat(np.arange(len(sizes)), sizes)
    return replace(
        document, words=words, sentence_starts=starts, paragraphs=paragraphs, spaced=spaced
    )
