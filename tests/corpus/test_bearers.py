"""Which summaries are joined."""

import random

import pytest

from coref_lib import Resolver
from coref_lib.corpus.linking import SAMPLE, linked
from coref_lib.entities.summaries import Summary
from coref_lib.mentions.vocabulary import FEMALE, MALE
from tests.entities.given_chains import resolution

SPORT, SCIENCE = "CHICAGO BULLS game title", "BERKELEY learning statistics paper"


def one(name, type="person", context="", described=(), gender=0):
    return name, type, gender, 1, (), described, context


def groups(*given):
    """A letter for each, the same where they are joined."""
    summaries = [Summary(f"ce-{n:020x}", *fields) for n, fields in enumerate(given)]
    ids, letters = linked(summaries), {}
    assert linked(random.Random(0).sample(summaries, len(summaries))) == ids
    return "".join(letters.setdefault(ids[it.id], chr(97 + len(letters))) for it in summaries)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (one("Ann Lee"), one("ANN LEE")),
        (one("Ann B. Lee"), one("Ann Lee")),
        (one("José Núñez"), one("Jose Nunez")),
        (one("Veltrix Inc.", "organization"), one("Veltrix", "organization")),
        (one("Łódź", "place"), one("Lodz", "place")),
        (one("Lisbon", "place"), one("Lisbon", "place")),
        (one("America", "place"), one("U.S.", "place")),
        (one("Twitter", "organization"), one("Twitter", "organization")),
        (one("United Nations", "organization"), one("United Nations", "organization")),
        (one("Ann Lee", context=SPORT), one("Lee", context=SPORT)),
        (one("Zorb Data Labs", "organization", SPORT), one("ZDL", "organization", SPORT)),
    ],
)
def test_these_are_joined(first, second):
    assert groups(first, second) == "aa"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (one("Washington", context=SPORT), one("Washington", "place", SPORT)),
        (one("Sam Lee", gender=MALE), one("Sam Lee", gender=FEMALE)),
        (one("George W. Bush", context=SPORT), one("George H. W. Bush", context=SPORT)),
        (one("Tom Reed Jr."), one("Tom Reed Sr.")),
        (one("John", context=SPORT), one("John", context=SCIENCE)),
        (one("Ann Lee", context=SPORT), one("Lee", context=SCIENCE)),
        (
            one("Al Kors", described=("designer",)),
            one("Al Kors", "organization", described=("firm",)),
        ),
        (one("Canada", "place"), one("Canada Inc.", "organization")),
        (one("Linux", "abstract", SPORT), one("Linux for Hams", "abstract", SPORT)),
        (one("Court", "organization"), one("Court", "organization")),
        ((*one("Museum", "organization"), True), (*one("Museum", "organization"), True)),
        (one("Atlanta Falcons", "organization", SPORT), one("Atlanta", "place", SPORT)),
    ],
)
def test_these_stay_apart(first, second):
    assert groups(first, second) == "ab"


def test_namesakes_stay_apart_and_a_surname_goes_to_the_right_one():
    player = one("Michael Jordan", context=SPORT, described=("player",))
    professor = one("Michael Jordan", context=SCIENCE, described=("professor",))
    short = (one("Jordan", context=context) for context in (SCIENCE, SPORT, ""))
    assert groups(player, professor, player, *short, one("Michael Jordan")) == "ababacd"


def test_a_surname_that_fits_two_goes_to_neither():
    names = "Venus Williams", "Serena Williams", "Williams"
    assert groups(*(one(name, context=SPORT) for name in names)) == "abc"


def test_a_common_firm_is_not_short_for_a_rare_part_of_it():
    firm, part = (one(name, "organization", SPORT) for name in ("Zorb", "Zorb Labs"))
    assert groups(firm, part) == "aa" and groups(*[firm] * 4, part) == "aaaab"


def test_a_name_with_more_summaries_than_the_sample_is_one_entity():
    assert set(groups(*[one("United States", "place")] * 5 * SAMPLE)) == {"a"}


@pytest.mark.parametrize("model", ["fast", "balanced"])
@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("We met Dr. Ann Lee's dog.", "Ann Lee"),
        ("We met Coach Jim Hale there.", "Jim Hale"),
        ("We met Mrs. Gray.", "Gray"),
        ("We met Tom Reed, Jr. there.", "Tom Reed"),
        ("Ms. Voss sold pumps.", "Voss"),
        ("We flew to the United States on Monday.", "United States"),
    ],
)
def test_a_name_is_clean(model, text, name):
    result = Resolver.load(model, with_names=True).resolve(text)
    assert [summary.name for summary in result._parts.summaries if summary] == [name]


@pytest.mark.parametrize("model", ["fast", "balanced"])
@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("We met Mr. King and the Vice President.", ["King"]),
        ("We saw the University of Texas. We love Texas.", ["University of Texas", "Texas"]),
        ("We wrote to the Leeds Building Society.", ["Leeds", "Leeds Building Society"]),
        ("We drove to Kansas City.", ["Kansas City"]),
        ("We know that the WHO said so.", ["WHO"]),
        ("We read about World War II at school.", ["World War II"]),
        ("Obama Reverses Endangered Species Rule", ["Obama"]),
    ],
)
def test_the_names_of_a_text(model, text, names):
    summaries = Resolver.load(model, with_names=True).resolve(text)._parts.summaries
    assert [*dict.fromkeys(summary.name for summary in summaries if summary)] == names


@pytest.mark.parametrize(
    ("text", "first"),
    [("We went to Salem, Oregon.", "Salem, Oregon"), ("We saw Chad, Mali and Niger.", "Chad")],
)
def test_a_town_is_mentioned_with_its_state(text, first):
    entities = Resolver.load("fast", with_names=True).resolve(text).entities
    assert entities[0].representative.text == first and "," not in entities[0].name


@pytest.mark.parametrize(
    ("given", "name"), [("US Senator Kennedy", "Kennedy"), ("Ann Bishop Smith", "Ann Bishop Smith")]
)
def test_a_surname_loses_its_office(given, name):
    (summary,) = resolution(f"We met {{{given}}}. {{She}} left.").summaries
    assert summary.name == name
