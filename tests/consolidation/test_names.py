import random

import pytest

from coref_lib.names.people import keys_of, may_be_one
from coref_lib.resolver import Resolver
from tests.consolidation.casts import CASTS, kept

# Far longer than the window of either model, and without a person in it.
LATER = "\n\n" + "Rain fell on the roofs, and the river rose under the old bridge. " * 30 + "\n\n"


def story(*names):
    """Each name is used with its pronoun, and then the text goes on without it."""
    scenes = (f"{name} came into the room, and {pronoun} sat down." for name, pronoun in names)
    return LATER.join(scenes)


def groups(result, names):
    """The given names, by the entity that each use of them falls in."""
    found = (
        {m.text.removeprefix("The ").removeprefix("the ") for m in e.mentions}
        for e in result.entities
    )
    return sorted(sorted(texts & {*names}) for texts in found if texts & {*names})


@pytest.mark.parametrize(
    ("pronoun", "names"),
    [
        ("she", ["Margaret Thornley", "Margaret", "Miss Thornley", "Maggie", "M. Thornley"]),
        ("he", ["Dr. Edmund Voss", "Voss", "Mr. Voss", "Doctor Voss"]),
        ("he", ["Thaddeus Pike", "Thad", "Thad Pike"]),
        ("he", ["Sir Giles Harcourt", "Sir Giles", "SIR GILES"]),
        ("it", ["Northwind Trading Ltd", "Northwind Trading", "Northwind"]),
        ("it", ["The National Water Authority", "NWA"]),
    ],
)
@pytest.mark.parametrize("model", ["fast", "balanced"])
def test_the_forms_of_a_name_come_together_from_afar(model, pronoun, names):
    result = Resolver.load(model).resolve(story(*[(name, pronoun) for name in names] * 2))
    wanted = sorted(name.removeprefix("The ") for name in names)
    assert groups(result, wanted) == [wanted]


@pytest.mark.parametrize(
    "people",
    [
        [("Mr. Thornley", "he"), ("Miss Thornley", "she"), ("Mrs. Thornley", "she")],
        [("Edmund Voss", "he"), ("Arthur Voss", "he"), ("Clara Voss", "she")],
        [("Mary Pike", "she"), ("Mary Harcourt", "she")],
        [("Charles Voss", "he"), ("Mrs. Charles Voss", "she")],
        [("John Pike Jr.", "he"), ("John Pike Sr.", "he")],
        [("Dr. Voss", "he"), ("Mrs. Voss", "she")],
        [("Mrs. Voss", "she"), ("Mrs. Charles Voss", "she")],
        [("Louis", "he"), ("Louisa", "she")],
    ],
)
@pytest.mark.parametrize("between", [" ", LATER], ids=["near", "far"])
def test_names_that_conflict_stay_apart(resolver, people, between):
    result = resolver.resolve(story(*people * 3).replace(LATER, between))
    names = [name for name, _ in people]
    assert groups(result, names) == sorted([name] for name in names)


def test_a_father_is_not_the_son_whom_the_narrator_calls_by_first_name(resolver):
    uses = [("Edmund Voss", "he"), *[("Edmund", "he"), ("Mr. Voss", "he")] * 4]
    names = ["Edmund", "Edmund Voss", "Mr. Voss"]
    assert groups(resolver.resolve(story(*uses)), names) == [names[:2], names[2:]]


def test_a_brother_who_is_always_named_in_full_is_another_man(resolver):
    uses = [("Mr. Voss", "he")] * 6 + [("Mr. John Voss", "he"), ("Mr. Voss", "he")] * 5
    names = ["Mr. John Voss", "Mr. Voss"]
    assert groups(resolver.resolve(story(*uses)), names) == [[name] for name in names]


def test_a_shared_surname_means_whoever_was_just_named(resolver):
    scenes = (f"{first} Voss spoke first. Later Voss left." for first in ["Edmund", "Arthur"] * 2)
    entities = resolver.resolve(LATER.join(scenes)).entities
    voss = [[m.text for m in e.mentions] for e in entities if "Voss" in e.name]
    assert voss == [["Edmund Voss", "Voss"] * 2, ["Arthur Voss", "Voss"] * 2]


def test_a_contracts_defined_term_is_its_party(resolver):
    opening = 'Northwind Trading Ltd (the "Supplier") sells to Harbour Foods Inc., a Delaware'
    opening += ' corporation (the "Buyer").'
    clause = "The Supplier shall deliver the goods to the Buyer, and the Buyer shall pay."
    result = resolver.resolve(LATER.join([opening, *[clause] * 8]))
    by_name = {e.name.split()[0]: {m.text.lower() for m in e.mentions} for e in result.entities}
    assert "the supplier" in by_name["Northwind"] - by_name["Harbour"]
    assert "the buyer" in by_name["Harbour"] - by_name["Northwind"]


@pytest.mark.parametrize("seed", range(5))
def test_no_pronoun_bridges_two_people_or_has_the_wrong_gender(resolver, seed):
    rng, people = random.Random(seed), ["Mr. Voss", "Miss Voss", "Mrs. Pike", "Mr. Pike"]
    subjects, objects = [*people, "He", "She", "The visitor"], [*people, "him", "her"]
    text = " ".join(f"{rng.choice(subjects)} greeted {rng.choice(objects)}." for _ in range(80))
    entities = [{m.text.lower() for m in e.mentions} for e in resolver.resolve(text).entities]
    named = [(texts & {*map(str.lower, people)}, texts) for texts in entities]
    assert sorted(len(names) for names, _ in named if names) == [1] * len(people)
    for (name,), texts in filter(lambda each: each[0], named):
        assert texts.isdisjoint({"she", "her"} if name.startswith("mr.") else {"he", "him"})


def test_forms_that_may_be_one_share_a_key():
    names = "elizabeth lizzy beth eliza robert bob bobby rob sidney sid siddy john jack".split()
    pairs = [(a, b) for a in names for b in names if a < b and may_be_one(a, b)]
    assert len(pairs) > 10
    assert [pair for pair in pairs if keys_of(pair[0]).isdisjoint(keys_of(pair[1]))] == []


@pytest.mark.parametrize("model", ["fast", "balanced"])
@pytest.mark.parametrize("novel", CASTS)
def test_a_novels_characters_last(corpora, novel, model):
    text = (corpora / "books" / f"{novel}.txt").read_text(encoding="utf-8")
    entities = [
        [(m.start, m.end) for m in e.mentions] for e in Resolver.load(model).resolve(text).entities
    ]
    found = kept(CASTS[novel], text, entities)
    assert found.in_their_entity >= 0.97 * found.names
    assert found.sharing == 0


@pytest.mark.parametrize(
    ("pronoun", "other", "is_one"),
    [("she", "John", False), ("he", "Mary", False), ("he", "John", True)],
)
def test_a_surname_is_not_a_relative_of_the_other_gender_who_is_named_later(
    resolver, pronoun, other, is_one
):
    its_own = "he" if other == "John" else "she"
    text = story(*[("Thornley", pronoun)] * 3, *[(f"{other} Thornley", its_own)] * 2)
    assert len(groups(resolver.resolve(text), ["Thornley", f"{other} Thornley"])) == 2 - is_one
