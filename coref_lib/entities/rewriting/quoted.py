"""Which words are someone else's. To replace one would be to misquote them."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Set
from operator import itemgetter

import numpy as np

from coref_lib.documents.offsets import OffsetMap, paragraph_of_each_word
from coref_lib.documents.quotation_marks import between_marks
from coref_lib.entities.entities import Entities
from coref_lib.mentions.lexicon import PRONOUNS
from coref_lib.mentions.vocabulary import REPORTING_VERBS
from coref_lib.runtime.arrays import Mask

_LIKELY = 0.5
_SAID = rf"(?:{'|'.join(sorted(REPORTING_VERBS))})\b"
_SET_OFF = (
    r"^[ \t]*>.*(?:\n[a-z].*)*",  # in a mail, with the rest of a line that was wrapped
    r"^[- ]{2,}(?i:original|forwarded) (?i:message)(?s:.*)",
    r"(?<=\n)From: .*\s+Sent: (?s:.*)",  # as Outlook gives it
    r"^(?P<fence>____|----)\r?\n(?=\S)(?s:.*?)(?:^(?P=fence)\r?$|\Z)",  # AsciiDoc
    r"(?i:\[quote\b(?s:.*?)(?:\[/quote\]|\Z))",  # BBCode
    rf"\b{_SAID}[\w ]{{0,40}}: (?=[A-Z]).*(?:\n[a-z].*)*",
    r"(?<=:)\r?\n(?:\r?\n)*+(?:\t| {2})(?:.*\n(?:\r?\n)*+(?:\t| {2}))*+.*",
)
_IN_PLAIN_TEXT = re.compile("|".join(_SET_OFF), re.MULTILINE)
# Each of those has one of these, which are many times as quick to look for.
_SIGNS = re.compile(r">| (?i:message)|----|____|\[(?i:quote)|: [A-Z]|:\r?\n|Sent: ")
_INDENTED = re.compile(r"(?<=\n)\r?\n(?:(?:\t| {2}).*+\n?)++(?![^\r\n])")
_OF_A_GENERATOR = re.compile(
    r"(?im)\{[%{][-<% ]*(?:block|pull)?quote\b(?s:.*?)(?:\{[%{][-<% ]*(?:end|/)\w*quote|\Z)"
    r"|^[ \t]*:::+[ {.]*(?:\w*quote|epigraph)(?s:.*?)(?:^[ \t]*:::|\Z)"
    r"|^[ \t]*[!?]{3}\+? +(?:quote|cite)\b.*(?:\n(?:[ \t\r].*|$))*+"
)
# A hyphen begins an item of a list, unless the line says who speaks.
_DASH = re.compile(
    rf"(?m)(?:(?:\A|[\n\r.!?…:]\n)[ \t]*|: ?)(--(?!-)|[—―–](?! ?\d))"
    rf"|^[ \t]*(-)(?=.*[,?!-] (?:[\w.]+ ){{0,3}}{_SAID})"
)


def quoted_words(entities: Entities) -> Mask:
    """Broader than a result's `quotations`, which are only the speech that we are sure of."""
    offsets, starts = entities.offsets, entities.offsets.plain_starts
    spans = [it[:2] for it in (*between_marks(offsets), *(entities.coreference.speeches or ()))]
    spans += [*starts.searchsorted(list(_set_off(offsets.plain))).tolist(), *_after_dashes(offsets)]
    if offsets.prose:
        in_markup = [match.span() for match in _OF_A_GENERATOR.finditer(offsets.text)]
        spans += offsets.starts.searchsorted(in_markup).tolist()
    depths = np.zeros(len(starts) + 1, np.int64)
    for start, end in spans:
        depths[start] += 1
        depths[end] -= 1
    are_quoted = depths[:-1].cumsum() > 0
    return are_quoted | offsets.prose.quoted[starts] if offsets.prose else are_quoted


def may_be_the_speaker(entities: Entities, member: int, nouns: Set[str]) -> bool:
    """Nobody calls themselves he or she, so a quoted one is named only if another is speaking."""
    word, speeches = entities.members.heads[member], entities.coreference.speeches or []
    if PRONOUNS[entities.document.lowered[word]] not in ("he", "she"):
        return False
    number = bisect_right(speeches, word, key=itemgetter(0)) - 1
    if number < 0 or speeches[number].end <= word:
        return True
    said = (entities.quotations or [])[number]
    if (said.confidence or 0) < _LIKELY or said.speaker == entities.members.entities[member]:
        return True
    name = (said.speaker_name or "").lower()
    return not name or name in PRONOUNS or not nouns.isdisjoint(name.split())


def _set_off(text: str) -> Iterator[tuple[int, int]]:
    """What plain text has for a blockquote. An indent means nothing where most of it has one."""
    if _SIGNS.search(text):
        yield from (match.span() for match in _IN_PLAIN_TEXT.finditer(text))
    indented = [match.span() for match in _INDENTED.finditer(text)]
    if 2 * sum(end - start for start, end in indented) < len(text) or len(indented) == 1:
        yield from indented


def _after_dashes(offsets: OffsetMap) -> Iterator[tuple[int, int]]:
    """In words. Nothing shows where such a speech ends, so it has the rest of its paragraph."""
    dashes = [match.end() - 1 for match in _DASH.finditer(offsets.plain)]
    if dashes and offsets.is_exact:
        paragraphs = paragraph_of_each_word(offsets.document)
        for word in offsets.plain_ends.searchsorted(dashes, "right").tolist():
            yield word, int(paragraphs.searchsorted(paragraphs[word], "right"))
