"""Fitting a model's confidence to how often it is right on documents that it never saw."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from coref_lib.documents.batches import Batch, run_steps
from coref_lib.documents.document import Chains, Record
from coref_lib.entities.confidence import (
    FEATURE_COUNT,
    SORTS,
    calibration_features,
    could_be_replaced,
)
from coref_lib.entities.entities import Entities
from coref_lib.features.preparation import Prepared
from coref_lib.models.model import Model
from coref_lib.runtime.arrays import Floats, Integers, Mask
from coref_lib.steps import deciding_steps
from coref_schemas.settings import Options
from coref_schemas.stored import Calibration

_TEMPERATURES = 1, 2, 5, 15, 50, 200, 600  # each kind of model has a scale of its own
_FEWEST_MENTIONS = 50
# With few mentions the weights stay near these, which trust the model's own odds by half.
_PRIOR = np.array([0, 0.15, 0.15, 0.15, *[0] * (FEATURE_COUNT - 4)])
_PULL_TO_PRIOR, _PULL_TO_SHARED = 10.0, 50.0


class Observations(NamedTuple):
    """Of the mentions that a model linked, apart from the representatives."""

    features: np.ndarray  # by mention, temperature and feature
    sorts: Integers
    fit_name: Mask  # whether the key joins it to the name of its entity
    fit_anchor: Mask
    replaceable: Mask  # by the words of its anchor


def observe(batch: Batch[Prepared], model: Model, is_partial: bool = False) -> list[Observations]:
    """As it resolves by default. A partial key judges only the mentions and names that it has."""
    keys = {id(record.document): record.coreference.chains for record, _ in batch.items}
    model = replace(model, calibration=Calibration(temperature=1))
    responses = next(run_steps(deciding_steps(model, lambda: model, Options()), [batch])).items
    annotated = (r for r in responses if r.coreference.chains and keys[id(r.document)])
    return [_observed(response, keys[id(response.document)], is_partial) for response in annotated]


def _observed(response: Record, key: Chains, is_partial: bool) -> Observations:
    entities = Entities(response.document, response.coreference)
    scored = response.coreference.antecedent_scores
    members, namings = entities.members, entities.namings
    assert scored is not None
    features = [
        calibration_features(members, namings, scored, temperature) for temperature in _TEMPERATURES
    ]
    names = [members.name_of(member)[:2] for member in range(len(members.spans))]
    own = _chains_in(key, entities, [span[:2] for span in members.spans], least_shared=0.5)
    named = _chains_in(key, entities, names, least_shared=0)
    representatives = np.array([naming.representative for naming in namings])[members.entities]
    linked = representatives != np.arange(len(own))
    if is_partial:
        linked &= np.min([own, named[representatives], named[features[0].anchors]], 0) >= 0
    fits = ((own == named[to]) & (own >= 0) for to in (representatives, features[0].anchors))
    values = np.stack([each.values for each in features], 1).astype(np.float32)
    _, sorts, anchors = features[0]
    columns: list[np.ndarray] = [values, sorts, *fits, could_be_replaced(sorts, anchors)]
    return Observations(*(column[linked] for column in columns))


def _chains_in(
    key: Chains, entities: Entities, spans: Sequence[tuple[int, int]], least_shared: float
) -> Integers:
    """For each span, the chain of the key's mention that shares most of their characters, or -1."""
    starts, ends = entities.offsets.starts, entities.offsets.ends
    mentions = [
        (*s[:2], number) for number, chain in enumerate(key) for s in chain if s.start < s.end
    ]
    firsts, lasts, numbers = np.array(mentions, int).reshape(-1, 3).T
    firsts, lasts = starts[firsts], ends[lasts - 1]

    def chain_of(span: tuple[int, int]) -> int:
        start, end = starts[span[0]], ends[span[1] - 1]
        joint = np.maximum(lasts, end) - np.minimum(firsts, start)
        shared = (np.minimum(lasts, end) - np.maximum(firsts, start)) / np.maximum(joint, 1)
        return numbers[shared.argmax()] if shared.max(initial=0) > least_shared else -1

    return np.array(list(map(chain_of, spans)))


def fit_calibration(seen: Sequence[Observations], min_confidence: float) -> Calibration | None:
    """None if they are too few."""
    if sum(len(each.sorts) for each in seen) < _FEWEST_MENTIONS:
        return None
    features, sorts, fit_name, fit_anchor, replaceable = map(
        np.concatenate, zip(*seen, strict=True)
    )

    def loss_at(place: int) -> float:
        values, are_right = features[replaceable, place], fit_anchor[replaceable]
        return _log_loss(values @ _regression(values, are_right, _PRIOR, _PULL_TO_PRIOR), are_right)

    def by_sort(values: Floats, are_right: Mask, used: Mask) -> list[list[float]]:
        shared = _regression(values[used], are_right[used], _PRIOR, _PULL_TO_PRIOR)
        own = (used & (sorts == sort) for sort in range(SORTS))
        weights = [_regression(values[m], are_right[m], shared, _PULL_TO_SHARED) for m in own]
        return np.round(weights, 4).tolist()

    best = min(range(len(_TEMPERATURES)), key=loss_at)
    return Calibration(
        temperature=_TEMPERATURES[best],
        of_name=by_sort(features[:, best], fit_name, sorts >= 0),
        of_anchor=by_sort(features[:, best], fit_anchor, replaceable),
        mentions=len(sorts),
        min_confidence=min_confidence,
    )


def _log_loss(odds: Floats, are_right: Mask) -> float:
    return np.logaddexp(0, np.where(are_right, -odds, odds)).sum()


def _regression(values: Floats, are_right: Mask, prior: Floats, pull: float) -> Floats:
    """Logistic, with a penalty on the distance from the prior."""
    from scipy.optimize import minimize
    from scipy.special import expit

    values = values.astype(np.float64)

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds, away = values @ weights, weights - prior
        total = _log_loss(odds, are_right) + pull / 2 * float(away @ away)
        return total, (expit(odds) - are_right) @ values + pull * away

    return minimize(loss, prior, jac=True, method="BFGS").x
