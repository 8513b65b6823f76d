"""What single words say about gender and semantic class; see scripts/lexicon.py."""

import gzip
import json
from functools import cache
from importlib.resources import files

PRONOUNS = {
    form: forms.split()[0]
    for forms in (
        "i me my mine myself",
        "you your yours yourself yourselves ya y'all thou thee thy thine thyself",
        "he him his himself",
        "she her hers herself",
        "it its itself",
        "we us our ours ourselves 's ’s",
        "they them their theirs themselves themself 'em em",
    )
    for form in forms.split()
}
BE = frozenset("be am is are was were been being 's ’s 're ’re 'm ’m".split())
DEMONSTRATIVES = frozenset(["this", "that", "these", "those"])
PARTICLES = frozenset("- de del della der di da du la le van von bin ibn al el".split())  # in names
EPITHETS = frozenset("dear dearest darling beloved poor oh o hi hello hey thanks".split())
LEGAL_FORMS = frozenset(
    "inc incorporated ltd limited llc llp plc corp corporation co company gmbh ag sa nv".split()
)

# WordNet files most titles and words of kinship under "person", with no gender.
_MALE = """mr mr. mister sir lord king prince duke emperor father dad daddy papa grandfather grandpa
    husband brother uncle nephew gentleman chairman spokesman businessman monk pope"""
_FEMALE = """mrs mrs. ms ms. miss madam madame dame lady queen princess duchess empress mother
    mom mum mommy mama grandmother grandma sister aunt niece actress chairwoman
    spokeswoman nun"""
GENDERED = dict.fromkeys(_MALE.split(), "male") | dict.fromkeys(_FEMALE.split(), "female")

OF_PEOPLE = "male", "female", "person"  # classes of nouns
_PLURAL_ENDINGS = (("ies", "y"), ("men", "man"), ("s", ""), ("es", ""), ("ren", ""))


@cache
def _table(name: str) -> dict[str, str]:
    packed = files("coref_lib.mentions").joinpath("lexicon.json.gz").read_bytes()
    classes = json.loads(gzip.decompress(packed))[name]
    return {word: label for label, words in classes.items() for word in words} | GENDERED


def noun_class(word: str, plural: bool) -> str | None:
    """Male, female, person, numeric or object, for a noun in lower case."""
    nouns = _table("nouns")
    if plural:
        if word == "people":
            return "person"
        for ending, singular in _PLURAL_ENDINGS:
            if word.endswith(ending) and (found := nouns.get(word[: -len(ending)] + singular)):
                return found
    return nouns.get(word)


def gender_of_name(word: str) -> str | None:
    return _table("names").get(word)


def name_gender(words: list[str]) -> str | None:
    """The gender of the first title or first name among these words in lower case."""
    return next(filter(None, map(gender_of_name, words)), None)


@cache
def _senses() -> dict[str, str]:
    packed = files("coref_lib.mentions").joinpath("senses.tsv.gz").read_bytes()
    cells = gzip.decompress(packed).decode().replace("\n", "\t").split("\t")
    return dict(zip(cells[::2], cells[1::2], strict=False))


def singular_of(word: str) -> str:
    """Of a noun in lower case, as far as its ending tells."""
    if not word.endswith(("s", "en")):
        return "person" if word == "people" else word
    for ending, singular in _PLURAL_ENDINGS:
        if word.endswith(ending) and (found := word[: -len(ending)] + singular) in _senses():
            return word if word.endswith(("ss", "us", "is")) or len(found) < 3 else found
    return word


def senses_of(noun: str) -> tuple[str, int, int, int]:
    """WordNet's field of the commonest sense, then that sense and the two above it; else 0."""
    field, sense, parent, grandparent = _senses().get(noun, " 0 0 0").split(" ")
    return field, int(sense), int(parent), int(grandparent)
