"""A teacher's probabilities, and what the network learns from them."""

import numpy as np
import pytest

from coref_lib.approaches.approach import Arcs, LinkedMentions
from coref_lib.documents.antecedent_scores import TopCandidates
from coref_lib.documents.document import Document
from coref_lib.encoder.dataset import Dataset, WeightedCorpus
from coref_lib.encoder.targets import NONE, Labelled, teachers_targets
from tests.encoder.test_reading import record_of

# Of mentions 0 to 4, for starting an entity and then for each candidate.
CANDIDATES = [[0, 0, 0], [0, 0, 0], [0, 1, 0], [0, 2, 1], [3, 0, 0]]
CHANCES = [[1, 0, 0, 0], [1, 0, 0, 0], [0.1, 0.9, 0, 0], [0.1, 0.3, 0.4, 0.2], [0.99, 0.01, 0, 0]]


def linked_mentions():
    mentions, chances = np.arange(5), np.array(CHANCES)
    with np.errstate(divide="ignore"):
        top = TopCandidates(np.array(CANDIDATES), np.log(chances[:, 1:] / chances[:, :1]))
    arcs = Arcs(mentions, np.array([NONE, NONE, 0, 2, NONE]), np.zeros(5))
    bounds = np.stack([mentions, mentions + 1], 1)
    return LinkedMentions(mentions, lambda _: bounds, np.zeros(5, bool), arcs, 0, top)


def links_of(targets, row):
    pairs = zip(targets.links[row].tolist(), targets.link_probabilities[row], strict=True)
    return {entity: chance for entity, chance in pairs if chance}


def test_the_candidates_of_one_entity_add_their_probabilities():
    targets = teachers_targets(linked_mentions(), temperature=1)
    first, second = targets.entities[:2].tolist()
    assert links_of(targets, 3) == pytest.approx({first: 0.7, second: 0.2, NONE: 0.1})
    assert links_of(targets, 0) == {NONE: 1}


def test_a_span_is_a_mention_if_it_is_at_either_end_of_an_arc():
    targets = teachers_targets(linked_mentions(), temperature=1)
    assert targets.heads.tolist() == [0, 1, 2, 3]
    assert targets.probabilities == pytest.approx([0.93, 0.2, 0.94, 0.901])
    alone = linked_mentions()._replace(singletons=np.arange(5) == 4)
    assert teachers_targets(alone, temperature=1).probabilities[4] == 1


def test_a_higher_temperature_is_less_sure():
    targets = teachers_targets(linked_mentions(), temperature=2)
    assert links_of(targets, 2)[NONE] == pytest.approx(0.25)


def test_a_teacher_without_scores_gives_its_decisions():
    targets = teachers_targets(linked_mentions()._replace(top=None), temperature=1)
    assert targets.heads.tolist() == [0, 2, 3] and (targets.probabilities == 1).all()
    assert [links_of(targets, row) for row in (0, 2)] == [{NONE: 1}, {targets.entities[0]: 1}]


def test_the_loss_is_least_at_the_teachers_probabilities(train_extra):
    import torch

    from coref_lib.encoder.network import Scored
    from coref_lib.encoder.pytorch.losses import _arc_loss

    spans, scores = torch.arange(5), torch.zeros(1, 5, 5, requires_grad=True)
    targets = teachers_targets(linked_mentions(), 1).of_spans(spans, spans + 1)
    optimiser = torch.optim.Adam([scores], 0.1)
    for _ in range(200):
        earlier = scores.masked_fill(spans >= spans[:, None], -1e4)
        block = Scored(spans, spans, earlier, spans.expand(5, 5), earlier)
        optimiser.zero_grad()
        _arc_loss(block, targets, torch.ones(5), 0).backward()
        optimiser.step()
    *to, new = torch.cat([scores[0, 3, :3], torch.zeros(1)]).softmax(0).tolist()
    assert [to[0] + to[2], to[1], new] == pytest.approx([0.7, 0.2, 0.1], abs=0.01)
    assert scores[0, 4, :4].max() < -3  # a span that is not listed has no antecedent


@pytest.mark.parametrize(("annotated", "counts"), [(1, [4, 4, 4, 0]), (0, [3, 3, 3, 3])])
def test_model_labelled_text_leaves_the_last_epoch_to_an_annotated_corpus(annotated, counts):
    targets = teachers_targets(linked_mentions(), 1)
    texts = [Labelled(Document("labelled", [str(n)] * 5, [0]), targets) for n in range(6)]
    dataset = Dataset([WeightedCorpus([record_of(["a", "b"], [0, 1])] * annotated)])
    dataset.add_model_labelled(texts, passes=2, epochs=4)
    epochs = [[e.document for step in dataset.steps(n, 0) for e in step] for n in (1, 2, 3, 4)]
    seen = [[d.words[0] for d in each if d.name == "labelled"] for each in epochs]
    assert list(map(len, seen)) == counts
    assert sorted(word for each in seen for word in each) == sorted("012345" * 2)


@pytest.mark.parametrize(
    ("plenty", "passes", "is_enough"), [(2000, 1, True), (2001, 2, False), (2000, 0.5, False)]
)
def test_only_words_that_are_read_count_towards_plenty(monkeypatch, plenty, passes, is_enough):
    monkeypatch.setattr("coref_lib.encoder.dataset._PLENTY", plenty)
    text = Labelled(Document("", ["a"] * 100, [0]), teachers_targets(linked_mentions(), 1))
    dataset = Dataset([WeightedCorpus([])])
    dataset.add_model_labelled([text] * 20, passes, epochs=1)
    assert dataset.has_plenty == is_enough
