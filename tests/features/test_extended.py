import numpy as np
import pytest

from coref_lib.analysis.arc_terms import ArcTerms
from coref_lib.approaches import approach_for
from coref_lib.documents.document import Span
from coref_lib.features import pair_features
from coref_lib.features.arcs import new_memo, score_arcs
from coref_lib.features.preparation import prepare
from coref_lib.features.weights import new_learner, nudge, take_step, weight_count
from coref_lib.learning.examples import label, make_example
from coref_lib.learning.mixing import Mixture
from coref_lib.learning.perceptron import make_pass
from coref_lib.models.sparse import SparseModel
from coref_schemas.model_settings import ModelSettings
from tests.corpora import SAMPLE, from_dependencies, from_trees, random_document, read, resolved

EXTENDED = ModelSettings(hash_bits=18)


def spans(document):
    document, mentions, *_ = prepare(document, EXTENDED, [])
    return [document.text(mention.span) for mention in mentions]


def fit(records, settings, epochs=8):
    examples = [
        make_example(prepare(r.document, settings, []), r.coreference.chains, settings)
        for r in records
    ]
    mixture = Mixture.zero(weight_count(settings.hash_bits), settings.uses_adagrad)
    for epoch in range(epochs):
        shard = approach_for(settings), examples, mixture, [epoch]
        mixture = mixture.after([make_pass(*shard)])
    return SparseModel(settings, mixture.averaged()), examples


def test_candidates_include_names_inside_compounds_coordinations_and_verbs():
    document = from_trees(
        "(S (NP (DT the) (NNP New) (NNP York) (NN subway)) (VP (VBD flooded)) (. .))",
        "(S (NP (DT This)) (VP (VBD upset) (NP (NP (NNP Ann)) (CC and) (NP (NNP Bo)))))",
    )
    expected = {"the New York subway", "New York", "flooded", "This", "Ann", "Bo", "Ann and Bo"}
    assert expected <= set(spans(document))


def test_a_candidate_can_take_other_boundaries_but_only_one_gold_span():
    document = from_dependencies("a/DT/2/det dog/NN/0/root of/IN/4/case mine/PRP/2/nmod")
    features = prepare(document, EXTENDED, [])[2]
    assert label(features, [[Span(0, 2)]])[1].tolist() == [[0, 2], [-1, -1]]
    assert label(features, [[Span(0, 2)], [Span(0, 4)]])[0].tolist() == [1, -1]
    assert label(features, [[Span(0, 3)]])[0].tolist() == [-1, -1]


def test_a_quoted_i_is_told_who_speaks():
    document = from_dependencies(
        "\"/``/3/punct I/PRP/3/nsubj won/VBD/6/ccomp \"/''/3/punct Ann/NNP/6/nsubj said/VBD/0/root"
    )
    found = pair_features.pair_features(prepare(document, EXTENDED, [])[2], 1, 0)
    value = found >> pair_features.BITS * pair_features.NAMES.index("quotes") & 15
    assert pair_features.MEANINGS["quotes"][value] == "anaphor says the antecedent"


def test_adagrad_steps_shrink_and_what_cancels_leaves_no_trace():
    size = weight_count(10)
    learner = new_learner(np.zeros(size, np.float32), np.zeros(size, np.float32), 6.0)
    for steps in ([1.0, -1.0], [2.0], [2.0]):
        for step in steps:
            nudge(learner, 5, 0, 0, step, 0.5)
        take_step(learner)
    assert learner.weights[learner.weights != 0] == pytest.approx([3 * (2 / 5**0.5 + 2 / 3)] * 4)


@pytest.mark.parametrize("approach", ["ranking-latent", "pair", "graph", "mention-entity"])
def test_each_kind_of_approach_learns_most_chains_exactly(approach):
    records = read(SAMPLE / "dev.conllu")
    model, examples = fit(records, EXTENDED.model_copy(update={"approach": approach}), 25)
    found = [c for example in examples for c in resolved(model, example.features).chains]
    gold = [chain for record in records for chain in record.coreference.chains]
    assert sum(chain in gold for chain in found) > len(gold) / 2


def test_an_explanation_adds_up_to_the_score():
    records = read(SAMPLE / "dev.conll")
    model, _ = fit(records, EXTENDED)
    evidence = prepare(records[0].document, EXTENDED, [])
    scores = score_arcs(evidence.features, model.weights, 9, np.arange(9), new_memo(0))
    for antecedent, score in enumerate(scores):
        terms = ArcTerms(evidence, model).of(9, antecedent)
        assert sum(term.weight for term in terms.values()) == pytest.approx(score, abs=1e-2)
    first = evidence.document.lowered[evidence.mentions[9].start]
    assert terms["a.first"].words == f"anaphor begins with “{first}”"


def test_any_tree_and_any_weights_give_distinct_spans_inside_the_document():
    weights = np.random.default_rng(0).normal(size=weight_count(18)).astype(np.float32)
    model = SparseModel(EXTENDED.model_copy(update={"with_singletons": True}), weights)
    for seed in range(100):
        document = random_document(seed)[0]
        found = resolved(model, prepare(document, EXTENDED, [])[2])
        every = [span for chain in found.chains for span in chain]
        assert every and len(set(every)) == len(every)
        assert all(0 <= start < end <= len(document.words) for start, end, _ in every)


def test_singletons_are_learned_from_a_corpus_that_has_them():
    (record, *_) = read(SAMPLE / "dev.conllu")
    _, mentions, *_ = prepare(record.document, EXTENDED, [])
    record.coreference.chains[:] = [[m.span] for m in mentions if m.kind == "pronoun"]
    model, (example,) = fit([record], EXTENDED.model_copy(update={"with_singletons": True}), 20)
    assert resolved(model, example.features).chains == record.coreference.chains
