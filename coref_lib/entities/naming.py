"""The mentions of a document's chains, and the one that names each entity."""

from collections import Counter
from functools import cached_property, partial
from itertools import accumulate, chain, pairwise, takewhile
from typing import NamedTuple

import numpy as np

from coref_lib.documents.document import NODE_STEP, Coreference, Document, KnownName, Span
from coref_lib.documents.language import is_capitalised
from coref_lib.entities.name_spans import Name, name_in, whole_name
from coref_lib.entities.tagged_names import KINDS, head_in, tagged_name_in
from coref_lib.mentions import lexicon
from coref_lib.mentions.attributes import kind_of
from coref_lib.mentions.lexicon import PRONOUNS
from coref_lib.mentions.titles import is_an_office

_RANKS = {kind: n for n, kind in enumerate(("name", "noun", "verb", "demonstrative", "pronoun"))}
# Among many names, one that is used once or makes up so small a part may be someone else's.
_MANY, _RARE = 20, 60
_A_BOOK, _RARELY = 10_000, 10  # words; and nouns for each name, if that is a slip
_OF_A_BOOK = 200  # mentions; calibrations know smaller entities, by their first noun phrase


class Members:
    """One chain after another."""

    def __init__(self, document: Document, coreference: Coreference) -> None:
        self.document, self._types, nodes = document, coreference.types, coreference.heads
        sizes = list(map(len, coreference.chains))
        self.of_entity = [range(*pair) for pair in pairwise([0, *accumulate(sizes)])]
        self.entities = np.repeat(np.arange(len(sizes)), sizes)
        self.spans = list(chain.from_iterable(coreference.chains))
        known = zip(self.spans, map(nodes.get, self.spans), strict=True)
        self.heads = [span.end - 1 if node is None else node // NODE_STEP for span, node in known]
        self._lone = lone = coreference.lone_names
        self.parts_of_speech = parts = coreference.parts_of_speech  # None in English
        if parts is not None:
            self.heads = list(map(partial(head_in, document.words, parts), self.spans, self.heads))
            self.kinds = [KINDS[part] for part in parts[self.heads].tolist()]
        else:
            for member, head in enumerate(self.heads if (tags := document.tags or []) else ()):
                if (
                    tags[head][:2] != "NN"
                    and (span := self.spans[member]) not in lone
                    and span.end - span.start > 1
                ):
                    self.heads[member] = _mended_head(tags, span, head)
            self.kinds = list(map(partial(kind_of, document), self.spans, self.heads))
        for member, span in enumerate(self.spans if lone else ()):
            if span in lone:
                self.kinds[member] = "name"
        self.known: list[KnownName | None] = [None] * len(sizes)  # for each entity
        for member, span in enumerate(self.spans if coreference.known else ()):
            if row := coreference.known.get(span):
                self.known[self.entities.item(member)] = row
                if self.kinds[member] != "pronoun" and self._cut(member).kind != "name":
                    self.kinds[member] = "name"  # such as iPhone, or bob in a chat
        self._names: dict[int, Name] = {}

    @cached_property
    def pronoun_uses(self) -> Counter[tuple[int, str | None]]:
        """By entity, and by he, she and so on."""
        if self.parts_of_speech is not None:
            return Counter()
        forms = (self.document.words[head].lower() for head in self.heads)
        return Counter(zip(self.entities.tolist(), map(lexicon.PRONOUNS.get, forms), strict=True))

    def name_of(self, member: int) -> Name:
        if (name := self._names.get(member)) is None:
            name = self._names[member] = self._cut(member)
        return name

    def _cut(self, member: int) -> Name:
        span, head = self.spans[member], self.heads[member]
        if self.parts_of_speech is not None:
            return tagged_name_in(
                self.document, self.parts_of_speech, span, head, self.kinds[member]
            )
        is_a_person = self.is_a_person(self.entities.item(member))
        if name := self._lone.get(span):
            return whole_name(self.document, name, head, is_a_person)
        return name_in(self.document, span, head, self.kinds[member], is_a_person)

    def is_a_person(self, entity: int) -> bool | None:
        """By the model's type, or else by the entity's pronouns. None if neither tells."""
        known, first = self.known[entity], self.spans[self.of_entity[entity].start]
        if type := (known and known.type) or self._types.get(first):
            return type == "person"
        uses = self.pronoun_uses
        return uses[entity, "he"] + uses[entity, "she"] > uses[entity, "it"] or None


def _mended_head(tags: list[str], span: Span, head: int) -> int:
    """A wrong parse can head a noun phrase by its "my", or by a verb in its relative clause."""
    if tags[head][:2] not in ("VB", "PR"):
        return head
    words = range(span.start, span.end)
    first = next((word for word in words if tags[word][:2] not in ("DT", "PR", "JJ")), head)
    run = takewhile(lambda word: tags[word][:2] == "NN", range(first, span.end))
    return max(run, default=head)


class Naming(NamedTuple):
    representative: int  # its number among the members
    name: Name


def _spelling(members: Members, member: int) -> str:
    return members.document.text(members.spans[member])


def _has_a_name(members: Members, member: int) -> bool:
    after = (members.document.tags or [])[members.heads[member] : members.spans[member].end]
    return "NNP" in after or "NNPS" in after


def _is_nearly_all_pronouns(kinds: list[str]) -> bool:
    """As a narrator's is. The few other mentions of such an entity are slips."""
    return "name" not in kinds and kinds.count("pronoun") > 0.95 * len(kinds)


def _usual_noun(members: Members, entity: range) -> int | None:
    """In a book, someone without a name is "the Pigeon", though at first "a large pigeon"."""
    nouns = [member for member in entity if members.kinds[member] == "noun"]
    if not nouns or len(nouns) <= _RARELY * members.kinds[entity.start : entity.stop].count("name"):
        return None
    spellings = [_spelling(members, member) for member in nouns]
    uses = Counter(spellings)
    return nouns[spellings.index(max(uses, key=lambda it: (uses[it], -len(it))))]


def naming_of(members: Members, entity: range) -> Naming:
    """The fullest form of the entity's usual name, or else its first noun phrase."""
    if len(entity) == 1:
        return Naming(entity.start, members.name_of(entity.start))
    kinds, words = members.kinds, members.document.words
    spans = members.spans
    firsts: dict[tuple[str, ...], int] = {}  # the first of each wording, to cut it only once
    for member in entity:
        if kinds[member] in ("name", "noun"):
            firsts.setdefault(tuple(words[spans[member][0] : spans[member][1]]), member)
    if len(entity) > _OF_A_BOOK and _is_nearly_all_pronouns(kinds[entity.start : entity.stop]):
        first = kinds.index("pronoun", entity.start)
        return Naming(first, members.name_of(first))
    if (
        len(entity) > _MANY
        and len(words) > _A_BOOK
        and (noun := _usual_noun(members, entity)) is not None
    ):
        return Naming(noun, members.name_of(noun))
    choices = firsts.values() or [min(entity, key=lambda member: _RANKS[kinds[member]])]
    first, *others = choices
    may_be_proper = (m for m in others if kinds[m] == "name" or _has_a_name(members, m))
    namings = [Naming(member, members.name_of(member)) for member in (first, *may_be_proper)]
    proper = [naming for naming in namings if naming.name.kind == "name"]
    if len(proper) < 2:
        return (proper or namings)[0]
    # A wrong link may have brought in a longer name that is someone else's.
    uses = Counter(words[members.heads[member]] for member in entity if kinds[member] == "name")
    spellings = Counter(_spelling(members, m) for m in entity) if uses.total() > _MANY else None
    usual = max(uses, key=uses.__getitem__, default="")

    def merit(naming: Naming) -> tuple[bool, bool, bool, int, int, int]:
        own = words[naming.name.start : naming.name.end]
        capitals = [word for word in own if is_capitalised(word) and word != "The"]
        is_usual = usual in own or usual == "".join(word[0] for word in capitals)
        count = spellings[_spelling(members, naming.representative)] if spellings else _RARE
        is_rare = count * _RARE < uses.total() or (count == 1 and naming is not proper[0])
        is_plain = not any(map(is_an_office, own[:-2]))  # as in "Mayor of York Ann Lee"
        initials = sum(map(str.isupper, capitals))
        return not is_rare, is_usual, is_plain, len(capitals), -initials, count

    return max(proper, key=merit)


def speakers_naming(members: Members, entity: range) -> Naming:
    """Short of their name, nothing is as surely a speaker as their own "I"."""
    naming, words = naming_of(members, entity), members.document.words
    selves = (m for m in entity if PRONOUNS.get(words[members.heads[m]].lower()) == "i")
    if naming.name.kind == "name" or (first := next(selves, None)) is None:
        return naming
    return Naming(first, members.name_of(first))
