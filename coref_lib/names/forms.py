"""One way of writing a name, taken apart, and how a text uses it."""

from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from coref_lib.mentions.lexicon import gender_of_name
from coref_lib.mentions.vocabulary import CLASSES, FEMALE, MALE, NO_CLASS
from coref_lib.names.titles import EITHER, GENERATIONS, LETTERS, TITLES, plain


class NameForm(NamedTuple):
    titles: tuple[str, ...]
    words: tuple[str, ...]  # in lower case; at least one
    generation: str


@dataclass(eq=False)
class Usage:
    form: NameForm
    written: tuple[str, ...]  # as it first was
    places: list[int] = field(default_factory=list)
    narrated: int = 0  # uses outside quotations
    as_person: int = 0  # by the parser
    he: int = 0  # pronouns that the model links to it
    she: int = 0
    it: int = 0
    linked_to: list["Usage"] = field(default_factory=list)  # by the model, in order
    apart_from: set[NameForm] = field(default_factory=set)

    @property
    def is_person(self) -> bool:
        if any(TITLES[title].is_courtesy for title in self.form.titles):
            return True
        return 2 * self.as_person >= len(self.places) or self.he + self.she > 2 * self.it + 1

    @property
    def gender(self) -> int:
        """By a title, or else by the first name unless the pronouns are plainly against it."""
        if by_title := gender_by_title(self.form):
            return by_title
        may_be_given = len(self.form.words) > 1 or not self.form.titles
        listed = CLASSES.index(gender_of_name(self.form.words[0])) if may_be_given else NO_CLASS
        he, she = self.he + 2 * (listed == MALE), self.she + 2 * (listed == FEMALE)
        return MALE if he > 2 * she + 1 else FEMALE if she > 2 * he + 1 else NO_CLASS


@lru_cache(maxsize=1 << 16)
def form_of(written: tuple[str, ...]) -> NameForm:
    given = " ".join(written).replace(" - ", "-").split()
    words = list(map(plain, given))
    while len(words) > 1 and words[-1] in LETTERS:
        words.pop()
    generation = GENERATIONS[words.pop()] if len(words) > 1 and words[-1] in GENERATIONS else ""
    titles = tuple(TITLES[word].name for word in takewhile(TITLES.__contains__, words[:-1]))
    return NameForm(titles, tuple(words[len(titles) :]), generation)


def gender_by_title(form: NameForm) -> int:
    return max((TITLES[title].gender for title in form.titles), default=NO_CLASS)


def slots_of(form: NameForm) -> int:
    """What the one word of this form may be: a first name, a surname or either."""
    return TITLES[form.titles[-1]].precedes if form.titles else EITHER
