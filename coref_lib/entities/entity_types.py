"""What kind of thing an entity is, by a vote among its mentions, where its model does not say."""

from bisect import bisect_right
from functools import lru_cache

from coref_lib.entities.naming import Members, Naming
from coref_lib.mentions import lexicon

# Stored models rely on the order.
TYPES = "person", "organization", "place", "time", "event", "object", "animal", "abstract"


def _by_member(**groups: str) -> dict[str, str]:
    return {member: type for type, members in groups.items() for member in members.split()}


_OF_LABEL = _by_member(
    person="PERSON NORP",
    organization="ORG",
    place="GPE LOC FAC",
    time="DATE TIME",
    event="EVENT",
    object="PRODUCT",
    abstract="WORK_OF_ART LAW LANGUAGE",
)
_OF_WORD = _by_member(
    person="people per employee character",
    organization="organisation company firm team",
    place="location city country",
    object="thing",
)
_OF_FIELD = _by_member(  # WordNet's
    person="person",
    organization="group",
    place="location object",
    time="time",
    event="event act process",
    object="artifact body food substance plant",
    animal="animal",
)
# "Company" and "Co" may as well be a regiment's and a county's.
_OF_A_FIRM = {"&", *lexicon.LEGAL_FORMS} - {"co", "company", "sa", "ag", "nv"}
_OF_KIND = {"verb": "event", "demonstrative": None}
_A_THING = "no person"
_OF_PRONOUN = _by_member(person="i you we he she") | {"it": _A_THING}


def type_called(word: str) -> str | None:
    """As a user may call one."""
    small = word.lower()
    return small if small in TYPES else _OF_WORD.get(small) or _OF_LABEL.get(word.upper())


@lru_cache(maxsize=1 << 16)
def _of_noun(word: str) -> str:
    singular = lexicon.singular_of(word.lower())
    if lexicon.noun_class(singular, False) in lexicon.OF_PEOPLE:
        return "person"
    return _OF_FIELD.get(lexicon.senses_of(singular)[0].removeprefix("noun."), "abstract")


def types_of(members: Members, namings: list[Naming]) -> list[str]:
    words = members.document.words
    labelled = sorted(members.document.names or (), key=lambda name: name[1])
    starts = [start for _, start, _ in labelled]

    def vote(head: int, kind: str) -> str | None:
        if kind == "pronoun":
            return _OF_PRONOUN.get(lexicon.PRONOUNS[words[head].lower()])
        if (at := bisect_right(starts, head)) and head < labelled[at - 1][2]:
            return _OF_LABEL.get(labelled[at - 1][0]) or _of_noun(words[head])
        if kind == "name" and lexicon.gender_of_name(words[head].lower()):
            return "person"
        return _OF_KIND[kind] if kind in _OF_KIND else _of_noun(words[head])

    def elected(entity: range, naming: Naming) -> str:
        forms = (word.lower().rstrip(".") for word in words[naming.name.start : naming.name.end])
        if naming.name.kind == "name" and not _OF_A_FIRM.isdisjoint(forms):
            return "organization"
        own = vote(naming.name.head, naming.name.kind)
        votes = list(filter(None, (own, *ballots[entity.start : entity.stop])))
        if len({*votes}) == 1 and votes[0] != _A_THING:
            return votes[0]
        if 0 < votes.count("person") <= 3 * votes.count(_A_THING):
            votes = [type for type in votes if type != "person"] + ["object"]
        votes = [type for type in votes if type != _A_THING]
        return max(dict.fromkeys(votes), key=votes.count, default="abstract")

    ballots = list(map(vote, members.heads, members.kinds))
    return list(map(elected, members.of_entity, namings))
