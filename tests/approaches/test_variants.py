import numpy as np
import pytest
import yaml
from scipy.special import logsumexp

from coref_lib.approaches import APPROACHES, approach_for, decisions
from coref_lib.approaches.approach import Arcs
from coref_lib.approaches.clusterers import cluster
from coref_lib.documents.document import Span
from coref_lib.features.preparation import prepare
from coref_lib.features.weights import weight_count
from coref_lib.learning.examples import make_example
from coref_lib.learning.mixing import Mixture
from coref_lib.learning.perceptron import make_pass
from coref_lib.models.sparse import SparseModel
from coref_lib.runtime.errors import InputError
from coref_schemas.model_settings import ModelSettings
from tests.approaches import reference
from tests.corpora import ROOT, from_trees, resolved
from tests.oracle import both_ways, empty_learner, kernel_scores

VARIANTS = {
    p.stem: yaml.safe_load(p.read_text()) for p in sorted(ROOT.glob("configs/approaches/*"))
}


def settings_of(variant, **more):
    return ModelSettings(**VARIANTS[variant], features="classic", **more)


def test_the_survey_has_every_variant_and_each_named_approach():
    assert set(yaml.safe_load((ROOT / "configs/survey.yaml").read_text())) == set(VARIANTS)
    assert all(VARIANTS[name] == {"approach": name} for name in APPROACHES)


WITH_WHOLE_STEPS = {
    f"{name}, whole steps": values | {"parts": values["parts"] | {"step": "whole"}}
    for name, values in VARIANTS.items()
    if "step" in values.get("parts", {})
}
# The reference describes entities by the classic features of their mentions.
OF_ARCS_ALONE = [
    name
    for name in VARIANTS
    if not {"agreement", "pair-aggregates"}
    & {*(approach_for(settings_of(name)).parts.entity_features or ())}
]


@pytest.mark.parametrize(
    ("variant", "features"),
    [(name, "classic") for name in VARIANTS | WITH_WHOLE_STEPS]
    + [(name, "lean") for name in OF_ARCS_ALONE],
)
def test_learning_and_decoding_equal_the_plain_reference(variant, features):
    """Learning covers the cost-augmented and the gold-constrained decoder: updates follow both."""
    values = (VARIANTS | WITH_WHOLE_STEPS)[variant]
    # Costs near the size of the scores let both decide, and a short list is really cut.
    cost = {name: value and value / 4 + 1 for name, value in values.get("cost", {}).items()}
    if values["approach"] != "pair":
        values = values | {"cost": {"false_new": 51, "wrong_link": 26, "metric": 37.1} | cost}
    if approach_for(ModelSettings(**values)).parts.order == "easy-first":
        values = values | {"parts": values.get("parts", {}) | {"shortlist": 3}}
    if "loss" in approach_for(ModelSettings(**values)).defaults:
        values = values | {"parts": values.get("parts", {}) | {"loss": "hinge"}}
    settings = ModelSettings(**values, features=features, update_rule="perceptron")
    approach, learner = approach_for(settings), empty_learner()
    plain = getattr(reference, type(approach).__name__)(approach.parts, settings.cost)
    count = 7 if variant == "tree" else 9
    # Templates make many more features, which would collide over more documents.
    for seed in (0, 1, 2, 0, 3, 1) if features == "classic" else (0, 1, 0, 1):
        example, text = both_ways(seed, settings, mentions=count)
        for minibatch in approach.minibatches(example):
            minibatch(learner)
        plain.learn_document(text)
        assert learner.clock[0] == plain.steps
        local = [plain.weigh(text.features(j, i)) for j in range(count) for i in text.candidates(j)]
        assert kernel_scores(example, learner.weights) == local
        for example, text in (both_ways(other, settings, mentions=count) for other in (seed, 9)):
            arcs = approach.decode(example.features, example.candidates, learner.weights)
            assert list(zip(*arcs, strict=True)) == plain.arcs(text)
    assert plain.updates


def toy(names):
    """Mentions corefer exactly if they are the same name."""
    document = from_trees(*(f"(NP (NNP {name}))" for name in names))
    spans = {name: [Span(i, i + 1) for i, n in enumerate(names) if n == name] for name in names}
    return document, [chain for chain in spans.values() if len(chain) > 1]


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_learner_fits_a_separable_problem(variant):
    settings, rng = settings_of(variant, hash_bits=18), np.random.default_rng(0)
    documents = [toy(rng.permutation([*"AABBBCCDD"]).tolist()) for _ in range(24)]
    examples = [make_example(prepare(d, settings, []), chains, settings) for d, chains in documents]
    mixture = Mixture.zero(weight_count(18))
    for epoch in range(12):
        mixture = mixture.after([make_pass(approach_for(settings), examples, mixture, [epoch])])
    model, instances = (
        SparseModel(settings, mixture.weights),
        approach_for(settings).parts.instances,
    )
    for example, (_, chains) in zip(examples, documents, strict=True):
        found = resolved(model, example.features).chains
        if instances == "soon":  # it never sees a first mention, so it answers only for anaphors
            assert all(any({*chain} <= {*entity} for entity in found) for chain in chains)
        else:
            assert sorted(found) == sorted(chains)


@pytest.mark.parametrize("variant", [name.partition(",")[0] for name in WITH_WHOLE_STEPS])
def test_large_updates_share_their_steps_by_default(variant):
    parts = {name: it for name, it in VARIANTS[variant]["parts"].items() if name != "step"}
    unsaid = ModelSettings(**VARIANTS[variant] | {"parts": parts}, features="classic")
    assert approach_for(unsaid)._plan == approach_for(settings_of(variant))._plan


def test_a_soft_step_is_the_gradient_of_the_softmax_margin_loss():
    rng, antecedents = np.random.default_rng(0), np.array([3, 2, 1, 0, -1])
    scores, gold = np.append(rng.normal(0, 60, 4), 0), np.array([0, 1, 0, 1, 0], bool)
    costs, pending = 50.0 * ~gold, []

    def loss(at):
        return 100 * (logsumexp((at + costs) / 100) - logsumexp(at[gold] / 100))

    decisions.defer_softly.py_func(pending, 4, antecedents, scores, costs, gold)
    slopes = [(loss(scores) - loss(scores + 1e-4 * unit)) / 1e-4 for unit in np.eye(5)[:4]]
    assert [step for *_, step in pending] == pytest.approx(slopes, abs=1e-4)


def test_clusterers():
    arcs = Arcs.of([(2, 1, 1.0), (2, 0, 5.0), (3, 2, 2.0), (3, 0, 2.0)])
    assert cluster(arcs, "closest-first").antecedents.tolist() == [1, 2]
    assert cluster(arcs, "best-first").antecedents.tolist() == [0, 2]
    assert cluster(arcs, "aggressive-merge").antecedents.tolist() == [1, 0, 2, 0]


@pytest.mark.parametrize("name", APPROACHES)
def test_a_document_without_mentions_has_no_entities(name):
    settings = settings_of(name, hash_bits=10)
    features = prepare(from_trees("(INTJ (UH Oh))"), settings, []).features
    model = SparseModel(settings, np.zeros(weight_count(10), np.float32))
    assert resolved(model, features).chains == []


@pytest.mark.parametrize(
    ("approach", "settings", "reason"),
    [
        ("pair", {"cost": {"false_new": 1}}, "has no cost"),
        ("pair", {"parts": {"transitive": True}}, "transitivity binds all pairs"),
        ("pair", {"parts": {"step": "shared"}}, "only several pairs"),
        ("tree", {"parts": {"step": "shared"}}, "only several edges"),
        ("tree", {"parts": {"roll_in": "gold"}}, "no part 'roll_in'"),
        ("tree", {"parts": {"update": "pair"}}, "cannot update per pair"),
        ("graph", {"parts": {"gold": "closest"}}, "with one edge"),
        ("hypergraph", {"parts": {"roll_in": "learned"}}, "closest mention"),
        ("easy-first", {"parts": {"roll_out": "b3"}}, "left-to-right"),
        ("entity-entity", {"parts": {"order": "left-to-right"}}, "no entity yet"),
    ],
)
def test_a_senseless_combination_is_refused_with_the_reason(approach, settings, reason):
    with pytest.raises(InputError, match=reason):
        approach_for(ModelSettings(approach=approach, **settings))
