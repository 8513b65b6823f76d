"""Who or what bears a name, as a sample of its summaries shows, and which one a summary means."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from coref_lib.corpus.blocking import initials_of, is_full, spelt
from coref_lib.documents.language import is_unspaced
from coref_lib.entities.summaries import Summary
from coref_lib.mentions import lexicon
from coref_lib.mentions.word_classes import listed_words

_OF_A_NAME, _OF_A_DESCRIPTION = 2, 2  # beside 1 for a shared noun
_ALIKE = 3  # contexts that share so much are of one story
_RARER = 3  # times
_OFTEN = 5  # summaries
_USUAL = 0.75  # of the full names with some initials, for those to stand for it without a context


class Evidence(NamedTuple):
    summary: Summary
    bearer: str  # its id, or empty while that is open


@dataclass(eq=False, slots=True)
class Bearer:
    id: str
    first: Summary
    count: int
    type: str  # the commonest
    types: dict[str, int]
    # What nobody has two of: a sure type, gender, middle names, generation. Falsy while unknown.
    marks: tuple[object, ...]
    descriptions: set[str]
    context: set[str]

    @classmethod
    def of(cls, summary: Summary, id: str = "") -> "Bearer":
        is_a_person = summary.type == "person"
        marks = _sure_type(summary), summary.gender * is_a_person, *spelt(summary)[1:]
        words = {*summary.descriptions}, {*summary.context.split()}
        return cls(id or summary.id, summary, 1, summary.type, {summary.type: 1}, marks, *words)

    def absorb(self, other: "Bearer") -> None:
        self.id, self.count = min(self.id, other.id), self.count + other.count
        if self.marks != other.marks:
            self.marks = tuple(a or b for a, b in zip(self.marks, other.marks, strict=True))
        for type, count in other.types.items():
            self.types[type] = self.types.get(type, 0) + count
        self.type = max(self.types, key=self.types.__getitem__)
        self.descriptions |= other.descriptions
        self.context |= other.context

    def contradicts(self, other: "Bearer") -> bool:
        return _differ(self.marks, other.marks)

    def likeness(self, other: "Bearer") -> int:
        if not ((shared := self.context & other.context) or self.descriptions):
            return 0
        of_names = (_OF_A_NAME - 1) * sum(map(str.isupper, shared))
        described = self.descriptions & other.descriptions
        return len(shared) + of_names + _OF_A_DESCRIPTION * len(described)


class Bearers:
    """Those of one key. Each has the least id among its summaries, so no order matters."""

    def __init__(self, sample: Iterable[Evidence]) -> None:
        """The sample is sorted."""
        settled: dict[str, Bearer] = {}
        open_ones: list[Bearer] = []
        for summary, id in sample:
            if not id:
                open_ones.append(Bearer.of(summary))
            elif id in settled:
                settled[id].absorb(Bearer.of(summary, id))
            else:
                settled[id] = Bearer.of(summary, id)
        # Where the one word is far commoner, as Microsoft is, it is short for no Microsoft Lab.
        rare = len(open_ones) / _RARER
        self._fuller = [
            it for it in settled.values() if it.count >= rare or not _opens(open_ones[0], it)
        ]
        self._own: list[Bearer] = []
        self._fitting: dict[Hashable, list[Bearer]] = {}
        self._known = {it.id: fuller for it in open_ones if (fuller := self._fuller_of(it))}
        self._group([it for it in open_ones if it.id not in self._known])

    def id_of(self, summary: Summary) -> str:
        if known := self._known.get(summary.id):
            return known.id
        it = Bearer.of(summary)
        return (self._fuller_of(it) or _likest(it, self._own) or _usual(it, self._own) or it).id

    def _group(self, open_ones: list[Bearer]) -> None:
        """First those of one story. Then the stories, where nothing speaks against it."""
        members: dict[Bearer, list[str]] = {}
        for it in open_ones:
            ids = [it.id]
            for other in [o for o in members if it.likeness(o) >= _ALIKE]:
                if _may_be_one(it, other):
                    ids += members.pop(other)
                    it.absorb(other)
            members[it] = ids
        for it in sorted(members, key=lambda it: (not it.descriptions, -it.count)):
            if usual := _usual(it, self._own):
                usual.absorb(it)
            else:
                self._own.append(it)
            self._known |= dict.fromkeys(members[it], usual or it)

    def _fuller_of(self, it: Bearer) -> Bearer | None:
        """The full name for which a single word stands."""
        if (fitting := self._fitting.get(kind := (it.first.name, it.type, it.marks))) is None:
            fitting = self._fitting[kind] = [o for o in self._fuller if _may_shorten(o, it)]
        if not fitting:
            return None
        if found := _likest(it, fitting):
            return found
        word = spelt(it.first).key
        spelt_out = [other for other in fitting if initials_of(other.first) == word]
        usual = max(spelt_out, key=lambda other: other.count, default=None)
        is_usual = usual and usual.count >= max(_USUAL * sum(o.count for o in spelt_out), _OFTEN)
        return usual if is_usual else None


@lru_cache(maxsize=1 << 12)
def _differ(first: tuple[object, ...], second: tuple[object, ...]) -> bool:
    return any(a and b and a != b for a, b in zip(first, second, strict=True))


def _sure_type(summary: Summary) -> str:
    """A model's type for a name that it met once is a guess."""
    type, words = summary.type, summary.name.lower().rstrip(".").split()
    if len(words) > 1 and words[-1] in lexicon.LEGAL_FORMS:
        return "organization"
    is_shown = summary.descriptions or (type == "person" and summary.gender)
    is_sure = (
        len(words) == 1 if type == "place" else is_shown and type in ("person", "organization")
    )
    return type if is_sure else ""


def _opens(short: Bearer, full: Bearer) -> bool:
    return full.type != "person" and spelt(full.first).words[:1] == spelt(short.first).words


def _may_be_one(first: Bearer, second: Bearer) -> bool:
    """Of two with one name. Washington is a person or a place, while types of firms are unsure."""
    types = {first.type, second.type}
    return not first.contradicts(second) and (types != {"person", "place"} or is_full(first.first))


def _may_shorten(full: Bearer, short: Bearer) -> bool:
    """A town's name opens those of its clubs and councils, and is short for none."""
    name, word = short.first.name, spelt(short.first).key
    if name.isupper() and full.type != "person":
        return initials_of(full.first) == word or name in full.first.aliases
    is_of_a_kind = short.type == "organization" or full.type == short.type == "person"
    return is_of_a_kind and full.type in ("person", "organization") and not full.contradicts(short)


def _likest(it: Bearer, others: Sequence[Bearer]) -> Bearer | None:
    """The one whose context is alike, and twice as much so as any other's."""
    scored = [(it.likeness(other), other) for other in others if _may_be_one(it, other)]
    (best, found), (second, _), *_ = [*sorted(scored, key=lambda s: -s[0]), (0, None), (0, None)]
    return found if best >= max(_ALIKE, 2 * second) else None


def _usual(it: Bearer, others: Sequence[Bearer]) -> Bearer | None:
    """The only other bearer of a name that tells enough without a context."""
    if not _is_telling(it):
        return None
    fitting = [other for other in others if _may_be_one(it, other) and _is_telling(other)]
    if it.type == "person":
        fitting = [o for o in fitting if not _are_described_apart(it, o)]
        fitting = [o for o in fitting if o.count >= _USUAL * sum(each.count for each in fitting)]
    return max(fitting, key=lambda other: other.count, default=None)


def _are_described_apart(first: Bearer, second: Bearer) -> bool:
    ours, theirs = first.descriptions, second.descriptions
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def _is_telling(it: Bearer) -> bool:
    """Unlike John, Smith, the Court, the Labour Party or Figure 2."""
    words, name = spelt(it.first).words, it.first.name
    if words[-1].isdigit() or it.type == "person":
        is_whole = len(words) > 1 or (is_unspaced(name) and len(name) > 2)
        return is_whole and not words[-1].isdigit()
    if it.type == "abstract" or name.isupper() or (it.type == "place" and len(words) > 1):
        return True
    field = lexicon.senses_of(lexicon.singular_of(words[-1]))[0]
    if field in ("", "location") or not all(word in listed_words() for word in words):
        return True
    if words[1:] and words[-1] != lexicon.singular_of(words[-1]):  # the United Nations
        return True
    return field not in ("group", "person") and not it.first.has_an_article  # Twitter
