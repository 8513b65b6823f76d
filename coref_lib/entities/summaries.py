"""What a document knows of each named entity, small enough to be sent across a corpus."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import dropwhile
from typing import NamedTuple

from xxhash import xxh3_128_hexdigest

from coref_lib.entities.entities import Entities
from coref_lib.entities.name_spans import Name, may_be_a_name
from coref_lib.mentions import lexicon
from coref_lib.mentions.titles import TITLES, is_an_office
from coref_lib.mentions.vocabulary import FEMALE, MALE, NO_CLASS
from coref_lib.mentions.word_classes import listed_words

ID = "ce-[0-9a-f]{20}"
_MOST_NAMES, _MOST_NOUNS, _MOST_WORDINGS = 12, 12, 5
_LIKELY = 0.5
_SENTENCES = 3  # the first that mention it give its nouns
_APPOSITION = 8  # words after a name, in which one is looked for
_OF_CODE = frozenset("{}[]<>|=_`@")
_AROUND = frozenset(["the", "a", "an", "'s", "’s", "'", "’", '"', "“", "”", "‘", ",", "-"])


class Summary(NamedTuple):
    id: str  # a hash of its text and of the rest
    name: str
    type: str
    gender: int
    mentions: int
    aliases: tuple[str, ...]  # its other names
    descriptions: tuple[str, ...]  # nouns, such as "actress"
    context: str  # nouns near it, and in capitals the words of the document's other names


def summaries_of(entities: Entities) -> list[Summary | None]:
    """None for an entity without a name."""
    members, text = (
        entities.members,
        xxh3_128_hexdigest(entities.offsets.text.encode(errors="replace")),
    )
    names = [_clean(entities, e, naming.name) for e, naming in enumerate(entities.namings)]
    uses = Counter[str]()
    for name, own in zip(names, members.of_entity, strict=True):
        for word in name.split():
            uses[word.upper()] += len(own) * word[0].isupper()
    leading = [word for word, count in uses.most_common(_MOST_NAMES) if count]

    spelt_out = _by_initials(names)

    def summary(entity: int, given: str) -> Summary:
        own, name = members.of_entity[entity], spelt_out.get(given, given)
        spans = {m: members.name_of(m) for m in own if members.kinds[m] == "name"}
        wordings = (
            _clean(entities, entity, span)
            for span in spans.values()
            if len(own) > 1 or name != given
        )
        aliases = Counter(it for it in wordings if it and it != name and _is_a_form_of(name, it))
        words = {*" ".join([name, *aliases]).upper().split()}
        context = [word for word in leading if word not in words] + _nouns_near(entities, own)
        fields = (
            name,
            entities.types[entity],
            _gender(entities, entity),
            len(own),
            _commonest(aliases),
            _commonest(Counter(_descriptions(entities, entity, spans))),
            " ".join(context),
        )
        return Summary(_id_of(text, entity, fields), *fields)

    return [summary(entity, name) if name else None for entity, name in enumerate(names)]


def _id_of(*content: object) -> str:
    return "ce-" + xxh3_128_hexdigest(ascii(content).encode())[:20]


def place_of(id: str) -> float:
    """Among all ids in order, from 0 to below 1."""
    return int(id[3:11], 16) / 16**8


def _commonest(uses: Counter[str]) -> tuple[str, ...]:
    return tuple(wording for wording, _ in uses.most_common(_MOST_WORDINGS)) if uses else ()


def _initials(words: list[str]) -> str:
    return "".join(word[0] for word in words if word[0].isupper())


def _by_initials(names: list[str]) -> dict[str, str]:
    """An acronym means the document's own full name, though the model did not link them."""
    found: dict[str, set[str]] = {}
    for name in (name for name in names if " " in name):
        found.setdefault(_initials(name.split()), set()).add(name)
    return {short: min(full) for short, full in found.items() if len(full) == 1 and short[2:]}


def _is_a_form_of(name: str, alias: str) -> bool:
    """A part of it or its initials, or the reverse. A model's other links are too often wrong."""
    ours, theirs = (wording.replace(".", "").split() for wording in (name, alias))
    if {*map(str.lower, theirs)} <= {*map(str.lower, ours)}:
        return True
    short, full = sorted((ours, theirs), key=len)
    return short == [_initials(full)]


def _is_a_title(word: str) -> bool:
    return word.rstrip(".") in TITLES and not (word == "don" or word == "earl")


def _is_a_role(word: str) -> bool:
    """As in "Coach Ann Lee". WordNet takes George and Lee for people too."""
    form, listed = word.lower(), listed_words()
    is_common = len(form) > 3 and (form in listed or word not in listed)
    is_of_people = lexicon.noun_class(form, False) in lexicon.OF_PEOPLE
    return is_common and is_of_people and not lexicon.gender_of_name(form)


def _clean(entities: Entities, entity: int, name: Name) -> str:
    """Without an article, a possessive or a person's titles. Empty if that leaves no name."""
    words, type = entities.document.lowered, entities.types[entity]
    if name.kind != "name" or name.is_group or type == "time":
        return ""

    def is_around(word: int) -> bool:
        return words[word] in _AROUND or (type == "person" and _is_a_title(words[word]))

    start = next(dropwhile(is_around, range(name.start, name.end)), None)
    if start is None:
        return ""
    last = next(word for word in reversed(range(start, name.end)) if words[word] not in _AROUND)
    if type == "person":
        roles = (w for w in range(start, last - 1) if _is_a_role(entities.document.words[w]))
        start = max(roles, default=start - 1) + 1
        has_an_office = last > start and is_an_office(words[last - 1])  # US Senator Kennedy
        if has_an_office and not lexicon.name_gender(words[start : last - 1]):
            start = last
        is_of_an_office = start and words[start - 1] == "of" and last - start > 1
        start += bool(is_of_an_office and not may_be_a_name(entities.document.words[start]))
    text = " ".join(entities.offsets.reading(start, last + 1).partition("(")[0].split())
    prose = entities.offsets.prose
    is_code = prose and prose.has_code(*entities.offsets.plain_bounds(start, last + 1))
    return "" if is_code or text == text.lower() or not _OF_CODE.isdisjoint(text) else text


def _gender(entities: Entities, entity: int) -> int:
    """By its title, or else by its pronouns."""
    name, uses = entities.namings[entity].name, entities.members.pronoun_uses
    title = TITLES.get(entities.document.lowered[name.start].rstrip("."))
    if title and title.is_courtesy:
        return title.gender
    he, she = uses[entity, "he"], uses[entity, "she"]
    return MALE if he > 2 * she else FEMALE if she > 2 * he else NO_CLASS


def _descriptions(entities: Entities, entity: int, names: Mapping[int, Name]) -> Iterator[str]:
    """As in "the actress", "actress Ann Lee", "Ann Lee, an actress" and "Ann Lee is an actress"."""
    document, members = entities.document, entities.members
    tags, heads, relations = document.tags or [], document.heads or [], document.relations or []
    is_a_person, own = entities.types[entity] == "person", members.of_entity[entity]
    for member in (m for m in own if (entities.confidences[m] or 1) >= _LIKELY):
        head, kind = members.heads[member], members.kinds[member]
        found = [head] * (kind == "noun")
        if heads and relations[head] == "nsubj" and heads[head] >= 0:
            found.append(heads[head])
        if kind == "name":
            after = range(head + 1, min(head + _APPOSITION, len(heads)))
            found += [w for w in after if heads[w] == head and relations[w] == "appos"]
            if is_a_person and (start := names[member].start):
                found.append(start - 1)
        for word in found:
            form = document.lowered[word]
            is_of_people = lexicon.noun_class(form, False) in lexicon.OF_PEOPLE
            is_a_noun = tags[word] == "NN" or (is_a_person and _is_a_title(form))
            if is_a_noun and is_of_people == is_a_person and form.isalpha():
                yield form


def _nouns_near(entities: Entities, own: range) -> list[str]:
    document, tags = entities.document, entities.document.tags or []
    numbers = dict.fromkeys(document.sentence_of[entities.members.heads[m]] for m in own)
    starts, words = document.sentence_starts, list[int]()
    for number in list(numbers)[:_SENTENCES]:
        end = starts[number + 1] if number + 1 < len(starts) else len(tags)
        words += [word for word in range(starts[number], end) if tags[word] in ("NN", "NNS")]
    nouns = (document.lowered[word] for word in words)
    return [*dict.fromkeys(noun for noun in nouns if noun.isalpha())][:_MOST_NOUNS]
