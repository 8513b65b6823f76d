"""The thesis's worked examples, on texts of our own with the same structure."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref_lib.analysis.errors import SystemOutput, find_errors, links_fit, shared_spans
from coref_lib.analysis.spanning_trees import describe_spans
from coref_lib.documents.document import Coreference, Document, Link, Span
from coref_lib.metrics.definitions import count_document
from tests.corpora import from_trees

RECALL_TREES = ("distance", "accessibility", "scores")


def document_of(*mentions):
    """A text made of these mentions, and the span of each."""
    words, spans = [], []
    for mention in mentions:
        spans.append(Span(len(words), len(words) + len(mention.split())))
        words += [*mention.split(), "then"]
    return Document("d", words, [0]), spans


def errors(kind, document, key, response, tree, links=None, **known):
    output = SystemOutput("s", Coreference(response, links=links), **known)
    (found,) = find_errors(document, key, [output], **{f"{kind}_tree": tree})
    return [error for error in found.errors if error.kind == kind]


def texts(found):
    return [(error.anaphor_text, error.antecedent_text) for error in found]


def test_two_subentities_give_one_error_and_spurious_mentions_give_none():  # figures 4.1 and 4.2
    document, (name, she, captain, her, *spurious) = document_of(
        "Okafor", "she", "the captain", "her", "a dock", "it", "the crew"
    )
    key, response = (
        [[name, she, captain, her]],
        [[name, she], [captain, her, spurious[2]], spurious[:2]],
    )
    assert texts(errors("recall", document, key, response, "distance")) == [("the captain", "she")]
    (error,) = errors("recall", document, key, response, "accessibility")
    assert (error.antecedent_text, error.category) == ("Okafor", "mixed")
    assert texts(errors("precision", document, key, response, "distance")) == [
        ("it", "a dock"),
        ("the crew", "her"),
    ]


@pytest.mark.parametrize("tree", RECALL_TREES)
def test_a_mention_resolved_within_its_subentity_is_no_error(tree):  # figure 4.3
    document, m = document_of("Ada", "Bo", "the cook", "the chef", "Bo")

    def scores(anaphor, earlier):
        return {span: float(span == m[1]) for span in earlier}

    found = errors("recall", document, [m], [m[:2], m[2:]], tree, scores=scores)
    assert [error.anaphor_text for error in found] == ["the cook"]


def test_accessibility_finds_the_informative_antecedent():  # figure 4.4
    full, bank, short = "Norvale , Port Elm", "The savings bank", "Norvale 's"
    document, m = document_of(full, "it", bank, short)
    by_distance = errors("recall", document, [m], [m[:2]], "distance")
    assert texts(by_distance) == [(bank, "it"), (short, bank)]
    by_accessibility = errors("recall", document, [m], [m[:2]], "accessibility")
    assert texts(by_accessibility) == [(bank, full), (short, full)]


def test_scores_choose_the_easiest_link_and_accessibility_stands_in_for_unscored_mentions():
    document, m = document_of("the cook", "Ada", "she", "the cook")

    def scores(anaphor, earlier):
        return {span: -span.start for span in earlier} if anaphor == m[2] else {}

    found = errors("recall", document, [m], [], "scores", scores=scores)
    assert [e.antecedent_start for e in found] == [0, 0, 0]
    assert [e.score for e in found] == [None, 0, None]


def test_precision_trees_follow_links_and_choose_among_several_by_score():
    document, m = document_of("Ada", "Bo", "she", "her")
    key, links = (
        [[m[0], m[2], m[3]]],
        [Link(m[1], m[0]), Link(m[2], m[0]), Link(m[3], m[1]), Link(m[3], m[2])],
    )

    def scores(anaphor, earlier):
        return {span: -span.start for span in earlier}

    assert texts(errors("precision", document, key, [m], "links", links)) == [("Bo", "Ada")]
    found = errors("precision", document, key, [m], "links", links, scores=scores)
    assert texts(found) == [("Bo", "Ada"), ("her", "Bo")]
    assert [error.cause for error in found] == ["false anaphor", "wrong antecedent"]


def test_the_causes_of_recall_errors():
    document, (ada, bo, missed, alone, she) = document_of(
        "Ada", "Bo", "the cook", "the chef", "she"
    )
    found = errors(
        "recall",
        document,
        [[ada, missed, alone, she]],
        [[bo, she]],
        "distance",
        extracted={ada, alone},
    )
    assert [error.cause for error in found] == ["not extracted", "unresolved", "wrong antecedent"]
    assert [error.category for error in found] == ["mixed", "both noun", "he/she"]


def test_syntax_gives_types_and_heads():
    document = from_trees("(S (NP (NP (NNS Boats)) (VP (VBN built) (RB here))) (VP (VBD sank)))")
    found = describe_spans(document, [Span(0, 3), Span(3, 4)])
    assert {(m.head, m.type) for m in found.values()} == {("boats", "noun"), ("sank", "verb")}


LABELS = st.lists(st.sampled_from([None, 0, 1, 2]), min_size=10, max_size=10)


@given(LABELS, LABELS, st.sampled_from(RECALL_TREES), st.permutations(range(40)))
def test_recall_errors_are_the_links_that_muc_misses(key_labels, response_labels, tree, order):
    document, spans = document_of(*["Ada", "she", "the cook", "it", "Ada King"] * 2)
    key, response = (
        [[s for s, label in zip(spans, labels, strict=True) if label == e] for e in range(3)]
        for labels in (key_labels, response_labels)
    )

    def scores(anaphor, earlier):
        return {span: order[span.start] for span in earlier if order[span.end] > 9}

    found, wanted, *_ = count_document(key, response)["muc"].terms()
    assert len(errors("recall", document, key, response, tree, scores=scores)) == wanted - found


def test_links_that_fall_short_are_completed_and_a_shared_span_is_excused():
    document, (name, she, her, other) = document_of("Okafor", "she", "her", "the captain")
    links = [Link(she, name), Link(her, other), Link(her, None)]  # two mentions have one span
    output = SystemOutput("s", Coreference([[name, she, her]], links=links))
    (found,) = find_errors(document, [[name, she, her]], [output], precision_tree="links")
    assert found.trees["precision"] == "links and accessibility"
    assert not links_fit(output) and links_fit(output, excused=shared_spans(output))
