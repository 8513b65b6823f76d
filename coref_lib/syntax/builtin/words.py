"""Cutting a text into words as the treebanks do, with what its layout says of each."""

import re
from itertools import chain, compress
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from coref_lib.documents.document import Document
from coref_lib.documents.offsets import LIST_MARKER, paragraphs_of
from coref_lib.formats.annotated.format import check_length
from coref_lib.runtime.arrays import Mask
from coref_lib.runtime.memo import Memo

GOES_ON, SENTENCE, PARAGRAPH = range(3)  # what a word opens
ORDINARY, ADDRESS, ASIDE = range(3)  # the parser does not see an aside

_TAG = (
    r"</?[A-Za-z][\w:-]{0,30}(?: +[\w:-]{1,40}=(?:\"[^\"<>]{0,500}\"|'[^'<>]{0,500}'|\w+))* *+/?>"
)
_REMARK = r"[a-z]{3,15} +needed|edit|wh[a-z]{1,3}\?"  # as on Wikipedia
_NOTE = rf"(?:\^?[0-9]{{1,3}}(?:[,–-] *+[0-9]{{1,3}})*|[a-h]|(?:note|nb) +[0-9]{{1,3}}|{_REMARK})"
_FOOTNOTE = rf"\[{_NOTE}\](?:[–-]\[{_NOTE}\])?"
_COLOUR = r"\x1b\[[0-9;]{0,40}m"  # from a terminal
_UNSEEN = rf"(?:(?!{_COLOUR})[\p{{Cc}}\p{{Cf}}])++"
_EMOJI = r"(?=[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}])\X"
STATED_PRONOUNS = r"\((?i:s?he|they)(?:/[A-Za-z]{2,6}){1,2}\)"
_ASIDE = "|".join((_TAG, _FOOTNOTE, STATED_PRONOUNS, "[⁰¹²³⁴-⁹†‡]++", _COLOUR, _UNSEEN, _EMOJI))

_IN_A_URL = r"""(?:[^\s<>"“”()\[\]\p{Extended_Pictographic}—…]|\([^\s<>()]{0,200}\))"""
_REST_OF_URL = rf"{_IN_A_URL}+(?<![.,;:!?'’*])"
_STEP = r"[\w.~%+-]*[\w~]"
_DOMAINS = "com|org|net|edu|gov|mil|info|io|dev|ai|app|co|uk|de|eu|ca|au|fr"
_ENDINGS = "txt|pdf|docx?|xlsx?|pptx?|csv|json|ya?ml|html?|md|py|js|jpe?g|png|gif|zip|exe|log"
_ADDRESSES = (
    rf"(?:[A-Za-z][A-Za-z0-9+]{{1,15}}://|www\.|mailto:|doi:(?=10)){_REST_OF_URL}",
    r"\w[\w.+%'-]{0,63}@\w[\w-]{0,62}(?:\.\w[\w-]{0,62})*",
    rf"\w[\w.-]{{0,100}}\.(?:{_DOMAINS}|{_ENDINGS})\b(?:/(?:{_REST_OF_URL})?)?",
    rf"(?<![\w/.])(?:~|\.\.?)?(?:/{_STEP})+/?",
    rf"(?:[A-Za-z]:|\\|\w[\w.-]{{0,100}})(?:\\{_STEP})+\\?",
    rf"(?:[\w.-]{{1,100}}/){{1,12}}[\w.-]{{1,100}}\.(?:{_ENDINGS})\b",
    r"(?<!\w)(?:(?:@\w+(?:[.-]\w+)*){1,2}|\#\p{L}\w*)",
)
_ADDRESS = "|".join(_ADDRESSES)
NAMING_ADDRESS = re.compile(r"@([A-Za-z]+).*|([A-Z][A-Za-z]*)\.[a-z]+")  # @ada, Amazon.com

_ABBREVIATIONS = """Mr Mrs Ms Mx Messrs Mme Mlle Dr Prof Rev Hon Fr Sr Jr St Mt Ft Gen Col Capt Lt
    Sgt Maj Adm Gov Sen Rep Pres Inc Ltd Co Corp Bros Dept Univ Ave Blvd Rd Jan Feb Apr Aug Sep
    Sept Oct Nov Dec Tue Tues Thur Thurs Fri Calif Fla etc vs cf al approx ca esp vol pp eds oz
    lb lbs Ph.D M.Sc B.Sc""".split()
_SPELLINGS = {form for a in _ABBREVIATIONS for form in (a, a.lower(), a.upper(), a.capitalize())}
_ABBREVIATION = "|".join(
    map(re.escape, sorted(_SPELLINGS - {"Al", "AL", "CA", "CO", "rep", "hon"}))
)
_CLITIC = r"(?i:n['’]t|['’](?:s|m|d|re|ve|ll))(?![\p{L}\p{N}])"
_LETTER = r"(?:(?![⁰¹²³⁴-⁹])[\p{L}\p{M}\p{N}]|[\xad\u200c](?=\p{L}))"

_WORDS = (
    _ASIDE,
    _ADDRESS,
    rf"(?:{_ABBREVIATION}|(?:\p{{L}}\.){{1,8}}\p{{L}}|[A-HJ-Z])\.(?!\.)",
    r"(?:\p{L}\.){1,8}\p{L}\b",
    rf"(?<=[\w.\]>])(?:{_CLITIC})|['’](?:[0-9]{{2}}s?|em)\b",
    r"[0-9]++(?:[.,:/][0-9]++)++",
    r"[0-9]++(?=(?:[ap]m|[kcm]?m|[km]?g|mph|ft|lbs?)\b)",
    rf"(?:(?!{_CLITIC}){_LETTER})++(?:(?:_++|(?!{_CLITIC})['’]|(?<=\p{{Lu}})&(?=\p{{Lu}}))"
    rf"(?:(?!{_CLITIC}){_LETTER})++)*+",
    _CLITIC,
    r"(?<!\w)[:;]-?[()DP](?!\w)",
    r"&(?:amp|quot|lt|gt|nbsp);|\.{2,}+|[?!]++|``|''|([-=*_~#+])\1*+|\S",
)
_WORD = regex.compile("|".join(_WORDS))
_KINDS = (ASIDE, regex.compile(_ASIDE)), (ADDRESS, regex.compile(_ADDRESS))
_RUN = re.compile(rf"(?:[^\s<\[]++|{_TAG}|{_FOOTNOTE}|\S)++")

# Written as one word, with or without an apostrophe that belongs there.
_FUSED = """can+not gon+na wan+na got+ta i+m i+ve you+re you+ve you+ll you+d he+s she+s we+ve
    they+re they+ve they+ll they+d it+ll that+s there+s what+s who+s do+nt does+nt did+nt
    is+nt are+nt was+nt were+nt has+nt have+nt had+nt ca+nt could+nt wo+nt
    would+nt should+nt ai+nt"""
_CUTS = {fused.replace("+", ""): fused.index("+") for fused in _FUSED.split()}
_OPENING, _CLOSING = '"“(', '"”).,;:?!'
_PLAINLY_CUT = re.compile(
    r"""["“(]?(?P<words>[A-Za-z]+(?:-[A-Za-z]+)*)(?:['’]s)?[,.]?["”)]?[,.]?(?<![,.]{2})"""
)
_A_NUMBER = re.compile(r"\(?[0-9]+\)?[,.;]?")
_PLAIN_PART = re.compile(r"[A-Za-z0-9]+|['’]s|.")
_QUOTING = {">", ">>", ">>>"}  # in e-mail


def kind_of(word: str) -> int:
    if word.isalpha():
        return ORDINARY
    return next((kind for kind, pattern in _KINDS if pattern.fullmatch(word)), ORDINARY)


def runs_of(paragraph: str) -> list[str]:
    """What stands between spaces. A tag or a footnote mark may have spaces inside."""
    return _RUN.findall(paragraph) if "<" in paragraph or "[" in paragraph else paragraph.split()


def _unfused(word: str) -> tuple[str, ...]:
    cut = _CUTS.get(word.lower())
    return (word[:cut], word[cut:]) if cut and word != "IM" else (word,)


def _is_plain(letters: str) -> bool:
    return letters.isalpha() and len(letters) > 1 and letters not in _SPELLINGS


def _words_of(run: str) -> tuple[str, ...]:
    """The commonest kinds of run are cut without the slow pattern."""
    if run.isalpha():
        return _unfused(run)
    if run[-1] in _CLOSING and _is_plain(stem := run[:-1].rstrip(",")):
        return *WORDS_OF_RUN[stem], *run[len(stem) :]
    if run[0] in _OPENING and run[1:].isalpha():
        return run[0], *WORDS_OF_RUN[run[1:]]
    if (plain := _PLAINLY_CUT.fullmatch(run)) and all(map(_is_plain, plain["words"].split("-"))):
        return tuple(part for match in _PLAIN_PART.findall(run) for part in _unfused(match))
    if _A_NUMBER.fullmatch(run):
        return tuple(_PLAIN_PART.findall(run))
    return tuple(part for match in _WORD.finditer(run) for part in _unfused(match[0]))


WORDS_OF_RUN: Memo[tuple[str, ...]] = Memo(_words_of, 1 << 18)


class Words(NamedTuple):
    words: list[str]
    spaced: Mask | None  # whether each follows a space, if that is known
    opens: NDArray[np.int32]  # what each is known to open
    is_aside: Mask  # by its place, whatever its spelling


def words_in(text: str) -> Words:
    runs: list[str] = []
    paragraphs, items = [], []
    for paragraph in paragraphs_of(text):
        paragraphs.append(first := len(runs))
        runs += runs_of(paragraph)
        if len(runs) > first + 1 and LIST_MARKER.match(runs[first]):
            items.append(first)
        check_length(len(runs), 1)
    cut = list(map(WORDS_OF_RUN.__getitem__, runs))
    for item in items:
        cut[item] = (runs[item],)
    lengths = np.fromiter(map(len, cut), np.int64, len(cut))
    check_length(count := int(lengths.sum()), 1)
    firsts, is_aside = lengths.cumsum() - lengths, np.zeros(count, np.bool_)
    spaced, opens = np.zeros(count, np.bool_), np.zeros(count, np.int32)
    spaced[firsts], opens[firsts[paragraphs]] = True, PARAGRAPH
    if ">" in text:
        items += compress(range(len(runs)), map(_QUOTING.__contains__, runs))
    for marker in items:
        is_aside[firsts[marker] : firsts[marker] + lengths[marker]] = True
    words = Words(list(chain.from_iterable(cut)), spaced, opens, is_aside)
    return _without_spaces(words) if " " in "".join(runs) else words


def _without_spaces(given: Words) -> Words:
    """A tag or a footnote mark with spaces in it becomes several asides."""
    assert given.spaced is not None
    cut = list(map(str.split, given.words))
    lengths = np.fromiter(map(len, cut), np.int64, len(cut))
    is_first = np.diff(np.repeat(np.arange(len(cut)), lengths), prepend=-1) > 0
    spaced, opens = np.repeat(given.spaced, lengths), np.repeat(given.opens, lengths)
    is_aside = np.repeat(given.is_aside | (lengths > 1), lengths)
    return Words(list(chain.from_iterable(cut)), spaced & is_first, opens * is_first, is_aside)


def given_words(document: Document) -> Words:
    opens = np.zeros(len(document.words), np.int32)
    opens[document.sentence_starts], opens[0] = SENTENCE, PARAGRAPH
    return Words(document.words, None, opens, np.zeros(len(opens), np.bool_))
