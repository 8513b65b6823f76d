"""Telling a speaker's label from a heading, both of which end in a colon."""

import html
import re
from collections import Counter
from collections.abc import Sequence, Set

from coref_lib.markup.prose import NOBODY, Label
from coref_lib.mentions import lexicon

# A time, perhaps after a date, as recorders and chat programs write it.
_CLOCK = r"(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4},?[ T])?\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?"
TIME = rf"(?:[\[(]?{_CLOCK}(?:\s?[APap]\.?[Mm]\.?)?(?: ?(?:-->|-|–) ?{_CLOCK})?[\])]?)"
_WORD = r"[\w.'’@&/#-]{1,30}+"
NAME = rf"[^\W\d_][\w.'’@&/#-]{{0,30}}+(?:,? {_WORD}){{0,4}}?"
# After a time, where apps put whatever users call themselves.
ANY_NAME = r"[^\s:<>{][^\r\n:<>]{0,59}?"
REMARK = r"(?: ?[(\[][^()\[\]\n]{1,40}[)\]])?"  # as in "Ann (Sales):"
_NUMBERED = r"(?i:speaker|spk)[ _-]?(?:\d{1,3}|[A-Z?])"  # as programs that tell voices apart write
IN_BRACKETS = rf"\({_NUMBERED}\)|\[(?:{_NUMBERED}|{NAME})\]"
_AROUND_A_NAME = re.compile(r"[~\s\u200e\u202a]*+(.*?)[\s\u202c]*+", re.DOTALL)

_HEADINGS = frozenset(
    """note notes nb warning caution important tip hint example summary agenda action actions item
    items attendees participants present absent speakers guests date time subject title topic re
    from to cc bcc sent fwd ps todo update edit source step chapter section part figure table
    pros cons input output before after next also however first second finally key background
    decision decisions conclusion transcript location error info debug kind language
    monday tuesday wednesday thursday friday saturday sunday today yesterday tomorrow day week
    q a question answer""".split()
)
_ROLES = frozenset("ai bot system moderator operator support user crowd audience all".split())
_CONVERSES = re.compile(r"(?i)\b(?:i|me|my|you|your|we|hi|hello|thanks|yes|yeah|ok|okay)\b|\?")
_SPEAKS_OR_ASKS = re.compile(r"(?i)\b(?:i|me|my)\b|\?")
_REPLIES = re.compile(r"\s*(?:I|Yes|No)\b(?!.*\b[Yy]our?\b)")
_LEAST_TALK = 0.2  # the share of turns that converse
_LEAST_RETURNING = 1 / 3  # and of those whose speaker has another


def label_of(written: str, start: int) -> Label:
    """Without its brackets, or the tilde that WhatsApp gives a stranger."""
    is_bracketed = re.fullmatch(IN_BRACKETS, written) is not None
    found = _AROUND_A_NAME.fullmatch(written, is_bracketed, len(written) - is_bracketed)
    if not (found and found[1]) or (is_bracketed and found[1].endswith("?")):
        return NOBODY
    name = " ".join(html.unescape(found[1]).split())
    return Label(name, start + found.start(1), start + found.end(1))


def _is_numbered(label: str) -> bool:
    return re.fullmatch(rf"[\[(]?{_NUMBERED}[\])]?", label) is not None


def _words(label: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", label.lower()) or [label]


def _is_a_person(label: str) -> bool:
    words = _words(label)
    is_a_role = lexicon.noun_class(words[-1], False) in lexicon.OF_PEOPLE
    return is_a_role or _is_a_name(label) or words[-1] in _ROLES or _is_numbered(label)


def _is_a_name(label: str) -> bool:
    return label.lstrip("[")[0].isupper() and lexicon.gender_of_name(_words(label)[0]) is not None


def is_a_heading(label: str) -> bool:
    words = _words(label)
    return _HEADINGS.issuperset(words[:2]) or words[-1] in ("image", "photo", "credit", "note")


def _is_a_thing(label: str) -> bool:
    """The letter of "Grad C" is none."""
    last = _words(label)[-1]
    return len(last) > 1 and lexicon.senses_of(lexicon.singular_of(last))[1] != 0


def is_set_as_a_name(label: str) -> bool:
    words = label.split()
    return all(not word.islower() for word in (words[0], words[-1]))


def speakers_of_cues(labels: Sequence[str], cues: int) -> set[str]:
    """Meeting apps label every cue. Subtitles label few, and may begin one with "Listen:"."""
    sounds = {it for it in {*labels} if re.fullmatch(IN_BRACKETS, it) and not _is_a_person(it)}
    uses = Counter(label for label in labels if not (label in sounds or is_a_heading(label)))
    if uses.total() >= 0.8 * cues > 1:
        return {*uses}
    names = list(filter(is_set_as_a_name, uses))
    known = {name for name in names if name.isupper() or uses[name] > 1 or _is_a_person(name)}
    if all(map(str.isupper, known)):
        return known
    return known | {name for name in names if not _is_a_thing(name)}


def speakers_among(labels: Sequence[str], sayings: Sequence[str], timed: Set[str]) -> set[str]:
    """None unless people take turns. A glossary, a form, an FAQ and a mail have labels too."""
    uses, talks, asks = Counter(labels), Counter[str](), set()
    for label, said in zip(labels, sayings, strict=True):
        talks[label] += bool(_CONVERSES.search(said, 0, 400))
        asks |= {label} if _SPEAKS_OR_ASKS.search(said, 0, 400) else set()

    def speaks(label: str) -> bool:
        is_a_handle = " " not in label and (uses[label] > 1 or _is_a_person(label.title()))
        is_set_apart = is_a_handle or label in timed or _is_numbered(label)
        if is_a_heading(label) or not (is_set_apart or is_set_as_a_name(label)):
            return False
        if _is_a_person(label) or not _is_a_thing(label):
            return True
        return talks[label] > 0 if label in timed else uses[label] > 1 and label in asks

    found = {label for label in uses if label and speaks(label)}
    turns, talk = (sum(counts[label] for label in found) for counts in (uses, talks))
    if sum(map(_is_numbered, found)) > 1:
        return found
    if talk < _LEAST_TALK * turns or not asks & found or {"From", "To"} <= uses.keys():
        return set()
    is_signed = "\n" in sayings[-1].strip()  # as a note is whose lines each address someone
    pairs = zip(labels[1:], sayings[1:], strict=True)
    has_a_reply = any(label in found and _REPLIES.match(said) for label, said in pairs)
    if has_a_reply and not is_signed and 2 * sum(map(_is_a_person, found)) > max(len(found), 2):
        return found
    returning = {it for it in found if uses[it] > 1 or (it in timed and _is_a_person(it))}
    named = {it for it in returning if " " in it or it in timed or not _is_a_thing(it)}
    is_an_exchange = len(named) > 1 or (len(found) > 1 and any(map(_is_a_person, returning)))
    come_back = sum(uses[label] for label in returning) >= _LEAST_RETURNING * turns
    return found if come_back and (is_an_exchange or any(map(_is_a_name, returning))) else set()
