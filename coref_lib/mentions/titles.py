"""The titles that stand before people's names."""

from typing import NamedTuple

from coref_lib.mentions import lexicon
from coref_lib.mentions.vocabulary import FEMALE, MALE, NO_CLASS
from coref_lib.mentions.word_classes import listed_words

# What may follow a title on its own: Sir Walter, Captain Wentworth, and either after Miss.
GIVEN, SURNAME, EITHER = 1, 2, 3


class Title(NamedTuple):
    name: str  # the same for all of its spellings
    gender: int
    precedes: int
    is_courtesy: bool  # only people have these, and nobody has two of them


def _titles(words: str, gender: int, precedes: int, is_courtesy: bool = False) -> dict[str, Title]:
    return {
        spelling: Title(spellings.partition("/")[0], gender, precedes, is_courtesy)
        for spellings in words.split()
        for spelling in spellings.split("/")
    }


TITLES = {
    **_titles("mr/mister/monsieur/signor/señor/herr", MALE, EITHER, is_courtesy=True),
    **_titles("sir", MALE, GIVEN, is_courtesy=True),
    **_titles("lord master", MALE, EITHER, is_courtesy=True),
    **_titles("mrs/missus/madame/madam/mme/signora/señora/frau", FEMALE, EITHER, is_courtesy=True),
    **_titles("miss/mademoiselle/mlle/señorita/fräulein lady", FEMALE, EITHER, is_courtesy=True),
    **_titles("ms widow", FEMALE, SURNAME),
    **_titles("uncle brother father/fr king prince pope emperor count don", MALE, EITHER),
    **_titles("aunt/auntie/aunty sister mother queen princess empress countess", FEMALE, EITHER),
    **_titles("duke earl baron viscount squire parson chairman congressman", MALE, SURNAME),
    **_titles("duchess baroness viscountess chairwoman congresswoman", FEMALE, SURNAME),
    **_titles("dame", FEMALE, GIVEN),
    **_titles("cousin nurse mx", NO_CLASS, EITHER),
    **_titles(
        """dr/doctor professor/prof reverend/rev bishop cardinal rabbi imam pastor judge justice
        captain/capt colonel/col general/gen major/maj lieutenant/lt sergeant/sgt admiral/adm
        corporal commander inspector detective constable sheriff officer president/pres vice
        senator/sen governor/gov mayor representative/rep minister prime chancellor secretary
        ambassador chief honourable/honorable/hon""",
        NO_CLASS,
        SURNAME,
    ),
}


def is_an_office(word: str) -> bool:
    """Such as Dr. or Mayor. It says nothing of gender, and a full name does without it."""
    title = TITLES.get(word.lower().rstrip("."))
    return title is not None and title.precedes == SURNAME and title.gender == NO_CLASS


def is_a_role(word: str) -> bool:
    """As in "Coach Ann Lee". WordNet takes George and Lee for people too."""
    form, listed = word.lower(), listed_words()
    is_common = len(form) > 3 and (form in listed or word not in listed)
    is_of_people = lexicon.noun_class(form, False) in lexicon.OF_PEOPLE
    return is_common and is_of_people and not lexicon.gender_of_name(form)
