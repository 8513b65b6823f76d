import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref_lib.analysis import spanning_trees
from coref_lib.analysis.errors import SystemOutput, changes_between, error_ids, find_errors
from coref_lib.analysis.totals import Mender, gains_of_mending
from coref_lib.documents.document import Coreference, Document, Record, Source, Span
from coref_lib.metrics.definitions import count_document
from coref_schemas.settings import Settings

DOCUMENT = Document("d", ["Ada", "she", "Bo", "he", "it", "the cook"] * 2, [0, 6])
M = [Span(word, word + 1) for word in range(12)]


@st.composite
def entities(draw):
    numbers = draw(st.lists(st.integers(0, 4), min_size=len(M), max_size=len(M)))
    chains = ([span for span, n in zip(M, numbers, strict=True) if n == e] for e in range(4))
    return [chain for chain in chains if len(chain) > 1]


def findings(key, *responses, **trees):
    outputs = [SystemOutput(str(n), Coreference(chains)) for n, chains in enumerate(responses)]
    return find_errors(DOCUMENT, key, outputs, **trees)


def changes(key, before, after):
    found = changes_between(*(each.errors for each in findings(key, before, after)))
    return {change.counted[0].anaphor_start: change.name for change in found}


def test_a_mention_that_is_wrong_in_another_way_is_not_fixed():
    key = [[M[0], M[1], M[7]], [M[2], M[3], M[9]], [M[5], M[11]]]
    before = [[M[0], M[3]], [M[2], M[9]]]
    after = [[M[0], M[1], M[7]]]
    expected = {1: "fixed", 7: "fixed", 3: "changed", 9: "new", 11: "same"}
    assert changes(key, before, after) == expected


@given(entities(), entities(), entities())
def test_a_shared_error_of_a_changed_anaphor_says_what_else_differs(key, before, after):
    for change in changes_between(*(each.errors for each in findings(key, before, after))):
        for error in change.after:
            had = [it.kind for it in change.before if it.kind != error.kind]
            said = change.other_error(error)
            assert bool(said) == (change.name == "changed" and error.also_in == ("0",))
            assert not said or said.startswith("no ") == (not had)


def test_errors_at_a_span_that_the_key_repeats_have_their_own_ids():
    (found,) = findings([[M[0], M[3]], [M[2], M[3]]], [])
    assert error_ids(found.errors) == ["recall-3-4", "recall-3-4.2"]


@given(entities(), entities(), entities())
def test_what_is_fixed_has_no_error_left_and_what_is_new_had_none(key, before, after):
    old, new = ({e.anaphor_start for e in it.errors} for it in findings(key, before, after))
    found = changes(key, before, after)
    assert {at for at, name in found.items() if name == "fixed"} == old - new
    assert {at for at, name in found.items() if name == "new"} == new - old
    assert {*found} == old | new


@pytest.mark.parametrize("tree", ["distance", "accessibility"])
@given(key=entities(), response=entities())
def test_mending_nothing_gives_the_response_and_mending_all_gives_the_key(tree, key, response):
    (found,) = findings(key, response, recall_tree=tree, precision_tree=tree)
    mender = Mender(key, response, found)
    wrong = {Span(error.anaphor_start, error.anaphor_end) for error in found.errors}
    assert mender.chains(()) == sorted(response)
    assert mender.chains(wrong) == sorted(key)


def test_the_gain_of_a_class_is_that_of_a_response_without_its_errors():
    key = [[M[0], M[1], M[6]], [M[2], M[3]]]
    response, mended = [[M[2], M[4]]], [[M[0], M[1]], [M[2], M[3], M[4]]]
    record = Record(DOCUMENT, Coreference(key), Source("", "jsonl", ""))
    gains = gains_of_mending(record, Coreference(response), *findings(key, response), Settings())
    found = count_document(key, response) + gains["recall", "he/she"]
    assert found.conll_f1() == pytest.approx(count_document(key, mended).conll_f1())


def test_the_work_for_a_mention_does_not_grow_with_its_entity():
    asked, spans = [], [Span(word, word + 1) for word in range(2000)]

    def scores(anaphor, earlier):
        asked.append(len(earlier))
        return {span: -abs(anaphor.start - span.start - 7) for span in earlier}

    document, output = (
        Document("d", ["she"] * 2000, [0]),
        SystemOutput("s", Coreference([]), scores),
    )
    (found,) = find_errors(document, [spans], [output])
    assert max(asked) == spanning_trees.MOST_SCORED + 1
    assert {error.word_distance for error in found.errors[7:]} == {7}
