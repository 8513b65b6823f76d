"""One way of writing a name, taken apart, and how a text uses that."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple
from unicodedata import normalize

from coref_lib.documents.document import KnownName
from coref_lib.documents.treebank_notation import unbroken
from coref_lib.mentions.lexicon import gender_of_name
from coref_lib.mentions.titles import EITHER, TITLES
from coref_lib.mentions.vocabulary import CLASSES, FEMALE, MALE, NO_CLASS

# Namesakes are told apart by these.
GENERATIONS = {"jr": "jr", "junior": "jr", "sr": "sr", "senior": "sr"} | {
    numeral: numeral for numeral in "ii iii iv vi vii viii ix xi xii xiii xiv xv xvi".split()
}
LETTERS = frozenset("esq phd md qc kc mp frs obe mbe cbe".split())
SMALL_WORDS = frozenset(["of", "for", "the", "and", "&", "on"])  # which initials leave out
_ACCENT = re.compile("[\u0300-\u036f]")
_STROKED = str.maketrans("øłđħı", "oldhi")  # Unicode does not take these apart


def folded(name: str) -> str:
    """Without case or accents."""
    letters = normalize("NFKD", name.replace("&", " and ")).casefold().translate(_STROKED)
    return _ACCENT.sub("", letters)


def plain(word: str) -> str:
    """As the lists here have it."""
    return unbroken(word).lower().replace(".", "").replace("’", "'")


class NameForm(NamedTuple):
    titles: tuple[str, ...]
    words: tuple[str, ...]  # in lower case; at least one
    generation: str
    gender_by_title: int
    gender_by_name: int


@dataclass(eq=False, slots=True)
class Usage:
    form: NameForm
    written: tuple[str, ...]  # as it first was
    places: list[int] = field(default_factory=list)
    narrated: int = 0  # uses outside quotations
    turns: int = 0  # that it labels in a transcript
    as_person: int = 0  # by the parser
    pronouns: list[int] = field(default_factory=lambda: [0, 0, 0])  # he, she and it, by the model
    introduced_as: NameForm | None = None  # the first other that the model links it to
    apart_from: set[NameForm] = field(default_factory=set)
    known: KnownName | None = None

    @property
    def is_person(self) -> bool:
        if self.known and (self.known.type or self.known.pronouns):
            return self.known.type == "person" or not fits_pronoun(self.known, "it")
        if self.form.titles and any(TITLES[title].is_courtesy for title in self.form.titles):
            return True
        he, she, it = self.pronouns
        return 2 * self.as_person >= len(self.places) or he + she > 2 * it + 1

    @property
    def gender(self) -> int:
        """By a title, or else by the first name unless the pronouns are plainly against it."""
        if self.known and self.known.pronouns:
            return gender_of_known(self.known)
        if self.form.gender_by_title:
            return self.form.gender_by_title
        listed, (he, she, _) = self.form.gender_by_name, self.pronouns
        he, she = he + 2 * (listed == MALE), she + 2 * (listed == FEMALE)
        return MALE if he > 2 * she + 1 else FEMALE if she > 2 * he + 1 else NO_CLASS


@lru_cache(maxsize=1 << 16)
def form_of(written: tuple[str, ...]) -> NameForm:
    given = " ".join(written).replace(" - ", "-").split()
    words = list(map(plain, given))
    while len(words) > 1 and words[-1] in LETTERS:
        words.pop()
    generation = GENERATIONS[words.pop()] if len(words) > 1 and words[-1] in GENERATIONS else ""
    titles = tuple(TITLES[word].name for word in takewhile(TITLES.__contains__, words[:-1]))
    own = tuple(words[len(titles) :])
    by_title = max((TITLES[title].gender for title in titles), default=NO_CLASS)
    by_name = CLASSES.index(gender_of_name(own[0])) if own[1:] or not titles else NO_CLASS
    return NameForm(titles, own, generation, by_title, by_name)


def fits_pronoun(known: KnownName, family: str) -> bool:
    """A firm may be a they, whatever the table says."""
    if known.type == "organization" and family == "they":
        return True
    if known.pronouns or known.type in (None, "animal"):
        return family in known.pronouns or not known.pronouns
    return family != "it" if known.type == "person" else family in ("it", "they")


def gender_of_known(known: KnownName) -> int:
    """By its pronouns, or else by its name."""
    if not known.pronouns:
        form = form_of((known.name,))
        return form.gender_by_title or form.gender_by_name
    he, she = "he" in known.pronouns, "she" in known.pronouns
    return NO_CLASS if he == she else MALE if he else FEMALE


def slots_of(form: NameForm) -> int:
    """What the one word of this form may be: a first name, a surname or either."""
    return TITLES[form.titles[-1]].precedes if form.titles else EITHER
