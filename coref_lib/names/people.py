"""Which forms name one person. Fuller and commoner forms go first, and others join them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from coref_lib.mentions.lexicon import gender_of_name
from coref_lib.mentions.titles import GIVEN, SURNAME, TITLES
from coref_lib.mentions.vocabulary import FEMALE, MALE, NO_CLASS
from coref_lib.names.forms import NameForm, Usage, form_of, slots_of

# Only those that the name's own opening does not give, as it gives Ben, Benny and Sid.
_NICKNAMES = """
    abigail abby gail; albert al bert bertie; alexander alec sandy sasha; alfred fred;
    andrew andy drew; anne ann annie nan; anthony tony; barbara babs; caroline carrie;
    catherine cathy kate katie kitty; charles charlie charley chuck; charlotte lottie;
    christopher kit; daniel danny; david dave davy; deborah debbie; dorothy dolly dot dottie;
    edward ed eddie ned ted teddy; eleanor ellie nell nellie nelly nora; ellen nell nellie nelly;
    elizabeth bess bessie beth betsy betty libby liz lizzie lizzy; frances fanny; francis frank;
    gerald jerry; harriet hattie; henry hal hank harry; isabella bella; jacob jake;
    james jamie jem jim jimmy; john jack johnny; jonathan jon; joseph jo joe joey;
    josephine jo josie; katherine kate kathy katie kitty; lawrence larry; laurence larry laurie;
    margaret madge maggie meg peg peggy; michael mick mickey mike; nathaniel nate;
    nicholas nick nicky; oliver ollie; patricia patty trish; peter pete; philip phil pip;
    rebecca becca becky; richard dick rick ricky; robert bob bobby; sarah sally; sophia sophie
    sophy; stephen steve; steven steve; susan sue susie susy; theodore ted teddy; thomas tom
    tommy; victoria vicky; virginia ginny; wilhelmina mina; william bill billy wm"""
_FAMILIES: dict[str, set[str]] = {}
for _family in map(str.split, _NICKNAMES.split(";")):
    for _name in _family:
        _FAMILIES.setdefault(_name, set()).add(_family[0])
_SHORTEST = 3
_MOST_NAMESAKES = 16  # that a form is compared with, which keeps the time linear
_OF_A_WOMAN = frozenset(["mrs", "miss", "lady"])
MINOR = 5  # one who is named this many times less than another is hardly ever meant


def _stem(name: str) -> str:
    """Without the ending of Hucky, Siddy or Freddie."""
    for ending in ("ie", "y"):
        if len(stem := name.removesuffix(ending)) in range(_SHORTEST + 1, len(name)):
            return stem[:-1] if stem[-1] == stem[-2] and stem[-1] != "l" else stem
    return name


@lru_cache(maxsize=1 << 14)
def keys_of(name: str) -> frozenset[str]:
    """Two forms of a name share one of these, so no search need compare all pairs."""
    return frozenset([name[:_SHORTEST], *(each[:_SHORTEST] for each in _FAMILIES.get(name, ()))])


def may_be_one(first: str, second: str, by_spelling: bool = True) -> bool:
    """Both are in lower case. Spelling is weak evidence without a surname or frequent use."""
    if not _FAMILIES.get(first, {first}).isdisjoint(_FAMILIES.get(second, {second})):
        return True
    if not by_spelling or {gender_of_name(first), gender_of_name(second)} == {"male", "female"}:
        return False
    short, long = sorted((first, second), key=len)
    stem = _stem(short)
    # Louis and Louisa are two, as are Ann and Anna.
    is_clipped = len(stem) >= _SHORTEST and len(long) >= len(stem) + 3 and long.startswith(stem)
    return is_clipped or stem == _stem(long)


@dataclass(eq=False, slots=True)
class Person:
    usages: list[Usage] = field(default_factory=list)
    count: int = 0
    gender: int = NO_CLASS
    given_names: set[str] = field(default_factory=set)
    surnames: set[str] = field(default_factory=set)
    titles: set[str] = field(default_factory=set)
    generation: str = ""

    def conflicts_with(self, usage: Usage, gender: int) -> bool:
        form = usage.form
        if {gender, self.gender} == {MALE, FEMALE}:
            return True
        if form.generation and self.generation not in ("", form.generation):
            return True
        if form.titles and self.titles and _titles_conflict(self.titles, {*form.titles}):
            return True
        if usage.turns > 1 and any(own.turns > 1 for own in self.usages):
            return True  # only a label that comes once may be given again in short
        if _may_be_a_couple(self.titles, self.gender, {*form.titles}, usage.gender):
            return True
        return any(own.form in usage.apart_from for own in self.usages)


def _may_be_a_couple(first: set[str], gender: int, second: set[str], other_gender: int) -> bool:
    """As "Dr Voss" and "Mrs Voss" are, until something says that the doctor is a woman."""
    sides = (first, gender, second), (second, other_gender, first)
    return any(
        own and sex != FEMALE and not _OF_A_WOMAN.isdisjoint(other) for own, sex, other in sides
    )


def _titles_conflict(first: set[str], second: set[str]) -> bool:
    """A Miss is no Mrs, and a captain no doctor. Either of those may also be a Mr."""
    if not first.isdisjoint(second):
        return False
    kinds = ({TITLES[title].is_courtesy for title in titles} for titles in (first, second))
    is_vague = not {"ms", "widow"}.isdisjoint(first | second)
    return bool(set.intersection(*kinds)) and not is_vague


class People:
    def __init__(self, usages: Iterable[Usage]) -> None:
        self._usages = {usage.form: usage for usage in usages}
        self._by_given: dict[str, list[Person]] = defaultdict(list)
        self._by_surname: dict[str, list[Person]] = defaultdict(list)
        self._by_title: dict[str, list[Person]] = defaultdict(list)
        # For each form, all who could bear it; first the one who usually does.
        self.candidates: dict[NameForm, list[Person]] = {}
        for usage in sorted(self._usages.values(), key=_fullest_first):
            is_full = len(usage.form.words) > 1
            found = self._of_full_name(usage) if is_full else self._of_one_word(usage)
            found = found or self._of_a_part(usage)
            found = self.candidates[usage.form] = (
                _usual_first(found, usage) if found else [Person()]
            )
            self._add(usage, found[0])

    def holders_of(self, title: str) -> list[Person]:
        """Who "the Captain" could be, the likeliest first."""
        return sorted(self._by_title.get(title, ()), key=lambda p: -p.count)[:_MOST_NAMESAKES]

    def _add(self, usage: Usage, person: Person) -> None:
        form, (first, *rest) = usage.form, usage.form.words
        if rest:
            slots = GIVEN | SURNAME
        elif first in person.surnames:
            slots = SURNAME
        elif person.usages:
            slots = GIVEN
        elif form.titles[-1:] in (("mr",), ("mrs",)):
            slots = SURNAME
        else:
            slots = slots_of(form)
        if slots & GIVEN and first not in person.given_names:
            person.given_names.add(first)
            for key in keys_of(first):
                self._by_given[key].append(person)
        if slots & SURNAME and form.words[-1] not in person.surnames:
            person.surnames.add(form.words[-1])
            self._by_surname[form.words[-1]].append(person)
        person.usages.append(usage)
        person.count += len(usage.places)
        person.gender = person.gender or usage.gender
        for title in {*form.titles} - person.titles if form.titles else ():
            person.titles.add(title)
            self._by_title[title].append(person)
        person.generation = person.generation or form.generation

    def _with_surname(self, usage: Usage, gender: int) -> Iterator[Person]:
        namesakes = self._by_surname.get(usage.form.words[-1], ())[:_MOST_NAMESAKES]
        return (person for person in namesakes if not person.conflicts_with(usage, gender))

    def _of_full_name(self, usage: Usage) -> list[Person]:
        if usage.form.words[-1] not in self._by_surname:
            return []
        first, namesakes = usage.form.words[0], list(self._with_surname(usage, usage.gender))
        exact = [person for person in namesakes if first in person.given_names]
        return exact or [p for p in namesakes if any(_fits(first, g) for g in p.given_names)]

    def _of_one_word(self, usage: Usage) -> list[Person]:
        form, (word,) = usage.form, usage.form.words
        if word not in self._by_surname and self._by_given.keys().isdisjoint(keys_of(word)):
            return []
        # A list of first names says nothing of a surname, and the model's pronouns lean on it.
        slots, by_title = slots_of(form), usage.gender if form.titles else NO_CLASS
        near = (
            p
            for key in sorted(keys_of(word))
            for p in self._by_given.get(key, ())[:_MOST_NAMESAKES]
        )
        free = [p for p in dict.fromkeys(near) if not p.conflicts_with(usage, usage.gender)]
        free = [p for p in free if slots & GIVEN and not _is_named_in_passing(p, usage)]
        by_given = [person for person in free if word in person.given_names]
        by_surname = list(self._with_surname(usage, by_title)) if slots & SURNAME else []
        if form.titles:
            found = [p for p in by_surname if not self._is_a_relative(p, usage)] or by_given
            if not TITLES[form.titles[-1]].is_courtesy:  # few in a family are majors
                found = [p for p in found if form.titles[-1] in p.titles] or found
        else:
            found = list(dict.fromkeys(by_given + self._called_by_surname(by_surname, usage)))
        return found or [p for p in free if self._is_a_nickname(usage, p)]

    def _of_a_part(self, usage: Usage) -> list[Person]:
        """Any words of a longer name will do, if the model takes them for it: "Ben Aissa"."""
        whole = usage.introduced_as
        if not (whole and whole in self.candidates and {*usage.form.words} < {*whole.words}):
            return []
        return [
            p
            for p in self.candidates[whole][:1]
            if not p.conflicts_with(usage, NO_CLASS) and not usage.form.titles
        ]

    def _called_by_surname(self, family: list[Person], usage: Usage) -> list[Person]:
        """Seldom a Mrs or a Miss, or one who mostly goes by a first name."""
        he, she, _ = usage.pronouns
        family = [person for person in family if not _is_a_later_relative(person, usage)]
        tests: tuple[Callable[[Person], bool], ...] = (
            lambda person: person.titles.isdisjoint(_OF_A_WOMAN),
            lambda person: person.gender != (MALE if she > he else FEMALE),
            lambda person: self._narrated_alone(person) <= len(usage.places),
        )
        for test in tests if len(family) > 1 else ():
            family = list(filter(test, family)) or family
        return family

    def _narrated_alone(self, person: Person) -> int:
        """How often the narrator uses nothing but the first name."""
        alone = (
            self._usages.get(form_of((name,))) for name in person.given_names - person.surnames
        )
        return sum(usage.narrated for usage in alone if usage)

    def _is_a_relative(self, person: Person, usage: Usage) -> bool:
        """A narrator keeps to one name, so his "Mr Hale" is not his "John"; others' may be."""
        if "miss" in usage.form.titles:
            return False
        if not person.titles.isdisjoint(usage.form.titles):
            are_both_usual = min(usage.narrated, self._narrated_alone(person)) >= MINOR * MINOR
            return are_both_usual or any(_sets_apart(own, usage) for own in person.usages)
        is_narrated = usage.narrated >= max(2, len(usage.places) / 3)
        return is_narrated and self._narrated_alone(person) >= 2

    def _is_a_nickname(self, usage: Usage, person: Person) -> bool:
        word, is_familiar = usage.form.words[0], person.count + len(usage.places) >= MINOR
        shorts = ((min(word, name, key=len), name) for name in person.given_names)
        pairs = (
            (name, is_familiar and form_of((short,)) in self._usages) for short, name in shorts
        )
        if not any(may_be_one(word, name, by_spelling) for name, by_spelling in pairs):
            return False
        fewer, more = sorted((usage.narrated, sum(own.narrated for own in person.usages)))
        return fewer < MINOR or fewer * MINOR < more  # a narrator keeps to one name


def _fits(first: str, second: str) -> bool:
    is_an_initial = min(len(first), len(second)) == 1 and first[:1] == second[:1]
    return is_an_initial or may_be_one(first, second)


def _sets_apart(full: Usage, short: Usage) -> bool:
    """A "Mr John Hale" who comes after "Mr Hale", and is always so called, is another man."""
    if full.form.titles != short.form.titles:
        return False
    if "mrs" in full.form.titles and full.form.gender_by_name == MALE:  # by her husband's name
        return len(full.places) > 2
    return full.narrated >= MINOR <= bisect_left(short.places, full.places[0])


def _is_a_later_relative(person: Person, surname: Usage) -> bool:
    """As in "Okafor was born in Leeds, the daughter of John Okafor. She sings"."""
    he, she, _ = surname.pronouns
    is_unlike = (she and not he) if person.gender == MALE else (he and not she)
    is_later = all(surname.places[0] < own.places[0] for own in person.usages)
    return bool(person.gender and is_unlike and is_later)


def _is_named_in_passing(person: Person, usage: Usage) -> bool:
    """One "Lady Mary Grey" is not who a hundred "Mary"s are."""
    is_formal = all(own.form.titles and len(own.form.words) > 1 for own in person.usages)
    return is_formal and person.count * MINOR * MINOR < len(usage.places)


def _fullest_first(usage: Usage) -> tuple[bool, bool, int]:
    form = usage.form
    return len(form.words) == 1, len(form.words) == 1 and not form.titles, -len(usage.places)


def _distance(places: list[int], word: int) -> int:
    after = bisect_left(places, word)
    return min(abs(place - word) for place in places[max(after - 1, 0) : after + 1])


def _usual_first(people: list[Person], usage: Usage) -> list[Person]:
    """Of those who are named often, whom the model takes it for at first, or else the nearest."""
    if len(people) < 2:
        return people
    word = usage.form.words[0]
    most = max(person.count for person in people)
    major = [person for person in people if person.count * MINOR >= most]
    major = [person for person in major if word in person.given_names] or major

    def remoteness(person: Person) -> tuple[bool, int]:
        is_linked = any(own.form == usage.introduced_as for own in person.usages)
        return not is_linked, min(_distance(own.places, usage.places[0]) for own in person.usages)

    usual = min(major, key=remoteness)
    return [usual, *(person for person in people if person is not usual)]
