"""Telling a speaker's label from a heading, both of which end in a colon."""

import re
from collections import Counter
from collections.abc import Sequence, Set

from coref_lib.mentions import lexicon

# A time, perhaps after a date, as recorders and chat programs write it.
_CLOCK = r"(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4},?[ T])?\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?"
TIME = rf"(?:[\[(]?{_CLOCK}(?:\s?[APap]\.?[Mm]\.?)?(?: ?(?:-->|-|–) ?{_CLOCK})?[\])]?)"
_WORD = r"[\w.'’@&/#-]{1,30}+"
NAME = rf"[^\W\d_][\w.'’@&/#-]{{0,30}}+(?:,? {_WORD}){{0,4}}?"
ANY_NAME = (
    r"[^\s:<>{][^\r\n:<>]{0,59}?"  # after a time, where apps put whatever users call themselves
)
REMARK = r"(?: ?[(\[][^()\[\]\n]{1,40}[)\]])?"  # as in "Ann (Sales):"

_HEADINGS = frozenset(
    """note notes nb warning caution important tip hint example summary agenda action actions item
    items attendees participants present absent speakers guests date time subject title topic re
    from to cc bcc sent fwd ps todo update edit source step chapter section part figure table
    pros cons input output before after next also however first second finally key background
    decision decisions conclusion transcript location error info debug kind language""".split()
)
_ROLES = frozenset("q a ai bot system moderator operator support user crowd audience all".split())
_CONVERSES = re.compile(r"(?i)\b(?:i|me|my|you|your|we|hi|hello|thanks|yes|yeah|ok|okay)\b|\?")
_LEAST_TALK = 0.1  # the share of turns that have such a word


def _words(label: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", label.lower()) or [label]


def _is_a_person(label: str) -> bool:
    words = _words(label)
    is_a_role = lexicon.noun_class(words[-1], False) in ("male", "female", "person")
    is_a_name = label[0].isupper() and lexicon.gender_of_name(words[0]) is not None
    return is_a_role or is_a_name or words[-1] in _ROLES


def is_a_heading(label: str) -> bool:
    words = _words(label)
    return _HEADINGS.issuperset(words[:2]) or words[-1] in ("image", "photo", "credit", "note")


def _is_a_thing(label: str) -> bool:
    return lexicon.senses_of(lexicon.singular_of(_words(label)[-1]))[1] != 0


def _is_set_as_a_name(label: str) -> bool:
    words = label.split()
    return all(not word.islower() for word in (words[0], words[-1]))


def speakers_of_cues(labels: Sequence[str], cues: int) -> set[str]:
    """Meeting apps label every cue. Subtitles label few, and may begin one with "Listen:"."""
    uses = Counter(label for label in labels if not is_a_heading(label))
    if uses.total() >= 0.8 * cues > 1:
        return {*uses}
    names = list(filter(_is_set_as_a_name, uses))
    known = {name for name in names if name.isupper() or uses[name] > 1 or _is_a_person(name)}
    if all(map(str.isupper, known)):
        return known
    return known | {name for name in names if not _is_a_thing(name)}


def speakers_among(labels: Sequence[str], sayings: Sequence[str], timed: Set[str]) -> set[str]:
    """Those labels that stand for people who talk. A thing must come again and again."""
    pairs = zip(labels, sayings, strict=True)
    uses, talks = Counter(labels), Counter(n for n, said in pairs if _CONVERSES.search(said[:400]))

    def speaks(label: str) -> bool:
        is_a_handle = " " not in label and (uses[label] > 1 or _is_a_person(label.title()))
        if is_a_heading(label) or not (_is_set_as_a_name(label) or is_a_handle or label in timed):
            return False
        if _is_a_person(label) or not _is_a_thing(label) or (label in timed and label in talks):
            return True
        return uses[label] > 1 and label in talks

    found = set(filter(speaks, uses))
    are_known = sum(uses[label] > 1 or _is_a_person(label) for label in found)
    turns, talk = (sum(counts[label] for label in found) for counts in (uses, talks))
    is_an_exchange = are_known > 1 or any(uses[n] > 1 and _is_a_person(n) for n in found)
    is_a_list = 2 * are_known < len(found) == turns or talk < _LEAST_TALK * turns
    return found if is_an_exchange and not is_a_list else set()
