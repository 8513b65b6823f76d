"""What a document knows of each named entity, small enough to be sent across a corpus."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache, partial
from itertools import chain, compress, filterfalse, islice
from typing import NamedTuple

from xxhash import xxh3_128_hexdigest

from coref_lib.documents.language import is_capitalised
from coref_lib.entities.clean_names import clean_name, is_a_title
from coref_lib.entities.entities import Entities
from coref_lib.entities.name_spans import Name
from coref_lib.mentions import lexicon
from coref_lib.mentions.parts_of_speech import PartOfSpeech
from coref_lib.mentions.titles import TITLES
from coref_lib.mentions.vocabulary import FEMALE, MALE, NO_CLASS

_MOST_NAMES, _MOST_NOUNS, _MOST_WORDINGS = 12, 12, 5
_LIKELY = 0.5
_SENTENCES = 3  # the first that mention it give its nouns
_APPOSITION = 8  # words after a name, in which one is looked for


class Summary(NamedTuple):
    id: str  # a hash of its text and of the rest
    name: str
    type: str
    gender: int
    mentions: int
    aliases: tuple[str, ...]  # its other names
    descriptions: tuple[str, ...]  # nouns, such as "actress"
    context: str  # nouns near it, and in capitals the words of the document's other names
    has_an_article: bool = False
    known: str = ""  # its id in the user's table of names

    @property
    def is_counted(self) -> bool:
        """A copy without mentions only asks who its bearer is."""
        return self.mentions > 0


def summaries_of(entities: Entities) -> list[Summary | None]:
    """None for an entity without a name."""
    members, types, forms = entities.members, entities.types, entities.document.lowered
    names = [
        row.name if row else clean_name(entities, naming.name, type)
        for row, naming, type in zip(entities.known, entities.namings, types, strict=True)
    ]
    text = xxh3_128_hexdigest(entities.offsets.text.encode(errors="replace"))
    leading, spelt_out = _leading_words(names, members.of_entity), _by_initials(names)
    nouns_in = cache(partial(_nouns_in, entities))

    def summary(entity: int, given: str) -> Summary:
        own, row = members.of_entity[entity], entities.known[entity]
        name = given if row else spelt_out.get(given, given)
        spans = {m: members.name_of(m) for m in own if members.kinds[m] == "name"}
        aliases = _aliases(entities, entity, name, spans) if own[1:] or row or name != given else ()
        words = " ".join([name, *aliases]).upper().split()
        sentences = dict.fromkeys(entities.document.sentence_of[members.heads[m]] for m in own)
        nouns = dict.fromkeys(chain(*map(nouns_in, islice(sentences, _SENTENCES))))
        fields = (
            name,
            types[entity],
            _gender(entities, entity),
            len(own),
            aliases,
            _commonest([*_descriptions(entities, entity, spans)]),
            " ".join([*filterfalse(words.__contains__, leading), *islice(nouns, _MOST_NOUNS)]),
            any("the" in forms[max(it.start - 1, 0) : it.start + 1] for it in spans.values()),
            row.id if row else "",
        )
        return Summary(id_of(text, entity, fields), *fields)

    return [summary(entity, name) if name else None for entity, name in enumerate(names)]


def id_of(*content: object) -> str:
    return "ce-" + xxh3_128_hexdigest(ascii(content).encode())[:20]


def _commonest(uses: list[str]) -> tuple[str, ...]:
    ranked = (
        (wording for wording, _ in Counter(uses).most_common(_MOST_WORDINGS)) if uses[1:] else uses
    )
    return tuple(ranked)


def _leading_words(names: list[str], members: list[range]) -> list[str]:
    uses: dict[str, int] = {}
    for name, own in zip(names, members, strict=True):
        for word in name.split():
            if is_capitalised(word):
                uses[word.upper()] = uses.get(word.upper(), 0) + len(own)
    return sorted(uses, key=uses.__getitem__, reverse=True)[:_MOST_NAMES]


def _aliases(
    entities: Entities, entity: int, name: str, spans: Mapping[int, Name]
) -> tuple[str, ...]:
    """Parts of its name or its initials, or the user's. A model's other links are often wrong."""
    words, type, wordings = entities.document.words, entities.types[entity], list[str]()
    cleaned: dict[tuple[str, ...], str] = {}
    for member, span in spans.items():
        if (wording := cleaned.get(written := (*words[span.start : span.end],))) is None:
            wording = clean_name(entities, span, type)
            is_known = entities.members.spans[member] in entities.coreference.known
            is_one = wording != name and (is_known or _is_a_form_of(name, wording))
            wording = cleaned[written] = wording * is_one
        wordings += [wording] if wording else ()
    return _commonest(wordings)


def _initials(words: list[str]) -> str:
    return "".join(word[0] for word in words if word[0].isupper())


def _by_initials(names: list[str]) -> dict[str, str]:
    """An acronym means the document's own full name, though the model did not link them."""
    found: dict[str, set[str]] = {}
    for name in (name for name in names if " " in name):
        found.setdefault(_initials(name.split()), set()).add(name)
    return {short: min(full) for short, full in found.items() if len(full) == 1 and short[2:]}


def _is_a_form_of(name: str, alias: str) -> bool:
    ours, theirs = (wording.replace(".", "").split() for wording in (name, alias))
    if {*map(str.lower, theirs)} <= {*map(str.lower, ours)}:
        return True
    short, full = sorted((ours, theirs), key=len)
    return short == [_initials(full)]


def _gender(entities: Entities, entity: int) -> int:
    """By its title, or else by its pronouns."""
    name, uses = entities.namings[entity].name, entities.members.pronoun_uses
    title = TITLES.get(entities.document.lowered[name.start].rstrip("."))
    if title and title.is_courtesy:
        return title.gender
    he, she = uses.get((entity, "he"), 0), uses.get((entity, "she"), 0)
    return MALE if he > 2 * she else FEMALE if she > 2 * he else NO_CLASS


def _descriptions(entities: Entities, entity: int, names: Mapping[int, Name]) -> Iterator[str]:
    """As in "the actress", "actress Ann Lee", "Ann Lee, an actress" and "Ann Lee is an actress"."""
    document, members = entities.document, entities.members
    if members.parts_of_speech is not None:  # a list of English nouns tells which of them fit
        return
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
            is_a_noun = tags[word] == "NN" or (is_a_person and is_a_title(form))
            if (
                is_a_noun
                and form.isalpha()
                and is_a_person == (lexicon.noun_class(form, False) in lexicon.OF_PEOPLE)
            ):
                yield form


def _nouns_in(entities: Entities, sentence: int) -> list[str]:
    document, parts = entities.document, entities.members.parts_of_speech
    own = slice(*document.sentences[sentence])
    if parts is not None:  # a single character of an unspaced script tells too little
        nouns = compress(document.lowered[own], parts[own] == PartOfSpeech.NOUN)
        return [form for form in nouns if form[1:]]
    tagged = zip(document.lowered[own], (document.tags or [])[own], strict=False)
    return [form for form, tag in tagged if tag in ("NN", "NNS") and form.isalpha()]
