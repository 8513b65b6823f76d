"""The words of a mention that name it: no form of address before them, and no clause after."""

import re
from typing import NamedTuple

from coref_lib.documents.document import Document, Span
from coref_lib.mentions import lexicon
from coref_lib.mentions.lexicon import EPITHETS, PARTICLES
from coref_lib.mentions.titles import is_an_office
from coref_lib.mentions.word_classes import listed_words

_ENDS_A_PHRASE = (",", ":", ".", "-LRB-", "POS", "W", "VB", "PRP", "TO", "MD", "NFP", "EX")
_CANNOT_END = frozenset("IN RB CC DT HYPH `` , TO SYM".split())
_CANNOT_BEGIN = frozenset("IN RB CC UH NFP , : -LRB- -RRB- ''".split())
_NEVER_IN_A_NAME = ("DT", "PRP", "RB", "IN", "UH", "VB", "CC", "W", "MD", "TO")
_LONGEST_PHRASE = 7
_REGNAL = re.compile("[IVX]{2,5}")
_IN_A_PERSONS_NAME = PARTICLES | {"–", "&"}
_IN_A_THINGS_NAME = _IN_A_PERSONS_NAME | frozenset("of for the on upon 's ’s ' ’".split())


class Name(NamedTuple):
    start: int
    end: int
    head: int
    kind: str  # as of a mention
    is_group: bool = False  # it lists several


def name_in(document: Document, span: Span, head: int, kind: str, is_a_person: bool | None) -> Name:
    tags = document.tags
    if tags is None or kind not in ("name", "noun") or span.end - span.start == 1:
        return Name(span.start, span.end, head, kind)
    if (last := _last_of_group(document, span, head)) is not None:
        return Name(*_phrase(document.words, tags, span, last), head, kind, is_group=True)
    if (inner := _name_in_apposition(document, tags, span, head)) is not None:
        span, head, kind = inner, inner.start, "name"
    if kind == "name":
        has_that_form = is_a_person is not False and _has_a_persons_form(document.words, span, head)
        start, end = _proper_name(document, tags, span, head, has_that_form)
        start = _past_an_office(document.words, span, start, end) if is_a_person else start
        return Name(start, end, head if start <= head < end else end - 1, kind)
    start, end = _phrase(document.words, tags, span, head)
    addressing = [w for w in range(start, head) if document.words[w].lower() in EPITHETS]
    if addressing and tags[start] == "PRP$":
        start = addressing[-1] + 1
    return Name(start, end, head, kind)


def whole_name(document: Document, span: Span, head: int, is_a_person: bool | None) -> Name:
    """Of words that were found as a name, whatever their tags."""
    start = _past_an_office(document.words, span, *span[:2]) if is_a_person else span.start
    return Name(start, span.end, head if start <= head else span.end - 1, "name")


def _last_of_group(document: Document, span: Span, head: int) -> int | None:
    tags, after = document.tags or [], range(head + 1, span.end)
    if "CC" not in tags[head : span.end] or "&" in document.words[head : span.end]:  # a firm
        return None
    if document.heads and document.relations and tags[head] != "CC":
        joined = [w for w in after if document.relations[w] == "conj" and document.heads[w] == head]
        return max(joined, default=None)
    joint = tags.index("CC", head)
    if not all(tag.startswith(("NN", ",", "DT", "JJ")) for tag in tags[head:joint]):
        return None
    return next((word for word in range(joint, span.end) if tags[word][:2] == "NN"), None)


def _name_in_apposition(document: Document, tags: list[str], span: Span, head: int) -> Span | None:
    """As in "her coach, Ann" and "the poet John Keats"."""
    if tags[head].startswith("NNP") and not document.words[head].isupper():
        return None
    has_comma = tags[head + 1 : head + 2] == [","]
    start = head + 1 + has_comma
    end = next((word for word in range(start, span.end) if tags[word][:3] != "NNP"), span.end)
    is_whole = end == span.end or tags[end] in (",", "POS")
    is_a_label = not has_comma and (tags[head] != "NN" or len(document.words[end - 1]) < 3)
    return Span(start, end) if start < end and is_whole and not is_a_label else None


def _phrase(words: list[str], tags: list[str], span: Span, head: int) -> tuple[int, int]:
    after = range(head + 1, span.end)
    end = next((word for word in after if tags[word].startswith(_ENDS_A_PHRASE)), span.end)
    cuts_an_object = end < span.end and tags[end].startswith(("POS", "PRP"))
    keeps_of = end - span.start <= _LONGEST_PHRASE and not cuts_an_object
    prepositions = (word for word in range(head + 1, end) if tags[word] == "IN")
    end = next((word for word in prepositions if not (keeps_of and words[word] == "of")), end)
    while end - 1 > head and tags[end - 1] in _CANNOT_END:
        end -= 1
    before = (word for word in range(span.start, head) if tags[word] not in _CANNOT_BEGIN)
    start = next(before, head)
    is_of_a_bound = start > span.start and tags[start : start + 2] in (["JJS", "CD"], ["RBS", "CD"])
    return start + is_of_a_bound, end  # as in "at least ten"


def _proper_name(
    document: Document, tags: list[str], span: Span, head: int, is_a_person: bool
) -> tuple[int, int]:
    words = document.words
    if head > span.start and words[head].islower() and words[head - 1].istitle():
        head -= 1  # the tagger took the next word for more of the name

    def is_part(word: int) -> bool:
        if words[word].lower() in EPITHETS and is_a_person:
            return False
        if _REGNAL.fullmatch(words[word]):
            return word > head
        if tags[word].startswith("NNP") or tags[word] == "CD":
            is_a_slip = words[word].islower() and not words[head].islower()  # of the tagger
            is_an_age = is_a_person and tags[word] == "CD"
            return words[word][:1].isalnum() and not (is_a_slip or is_an_age)
        is_descriptive = is_a_person or tags[word].startswith(_NEVER_IN_A_NAME)
        return words[word][:1].isupper() and not is_descriptive

    def furthest(step: int) -> int:
        reached, joints = head, _IN_A_PERSONS_NAME if is_a_person else _IN_A_THINGS_NAME
        for word in range(head + step, span.end if step > 0 else span.start - 1, step):
            if is_part(word):
                reached = word
            elif (words[word] not in joints and tags[word] != "NFP") or tags[word] == ":":
                break
        return reached

    start, end = furthest(-1), furthest(1) + 1
    if words[span.start].lower() == "the" and not (is_a_person and end - start > 1):
        describes = any(tag in ("NN", "NNS", "POS") for tag in tags[span.start : start])
        start = start if describes else span.start
    if end < span.end and tags[end] == "POS" and not _owns_something(tags, end):
        end += 1  # a shop or a firm
    return start, end


def _past_an_office(words: list[str], span: Span, start: int, end: int) -> int:
    """Where the name starts in "Irish Health Minister Ann Lee". A surname keeps its title."""
    offices = [word for word in range(span.start, end - 1) if is_an_office(words[word])]
    rest = range(max(offices[-1] + 1, start) if offices else end, end - 1)
    if not all(words[word][0].isupper() or words[word] in PARTICLES for word in rest):
        return start
    return next((word for word in rest if may_be_a_name(words[word])), start)


def may_be_a_name(word: str) -> bool:
    """Unlike a common word with a capital, such as the State of "Secretary of State"."""
    field = lexicon.senses_of(form := word.lower())[0]
    is_common = field != "person" and (field or form in listed_words())
    return word[0].isupper() and bool(lexicon.gender_of_name(form) or not is_common)


def _has_a_persons_form(words: list[str], span: Span, head: int) -> bool:
    """By a title or a first name. Places that are named after people have an article."""
    near = words[max(span.start, head - 2) : min(head + 1, span.end)]
    has_article = head - span.start <= 2 and words[span.start].lower() == "the"
    return not has_article and any(lexicon.gender_of_name(w.lower()) for w in near if w.istitle())


def _owns_something(tags: list[str], mark: int) -> bool:
    """A noun follows the 's. One that is itself followed by a determiner was really a verb."""
    first, second, *_ = *tags[mark + 1 : mark + 3], "", ""
    if first.startswith("NN"):
        return second not in ("DT", "PRP$")
    return first.startswith(("JJ", "CD", "VBG", "VBN", "RB", "``", "$", "FW", "NFP", "CC"))
