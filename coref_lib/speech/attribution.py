"""Which quotations are speech, and who says and hears each, decided for a whole text at once."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from coref_lib.mentions.columns import NONE
from coref_lib.runtime.arrays import Floats, Integers, Mask
from coref_lib.runtime.kernels import kernel
from coref_lib.speech.conversation import SPEAKS_AGAIN, chances_of
from coref_lib.speech.quotation_features import (
    FeatureValues,
    describe_quotations,
    go_on_as_in_news,
    turns_of,
)
from coref_lib.speech.scene import Scene, are_plainly_tagged, are_titles, quoters
from coref_lib.speech.speaker_features import CANDIDATES, describe_people

WEIGHTS = Path(__file__).with_name("attributor.npz")  # from scripts/quotations.py
_PLAIN = 3  # log odds, beside those that are learned, for what is nearly always so
_A_GUESS = 0.1  # below which nobody is named
_IS_SPEECH = 1  # log odds; to put a title in someone's mouth is worse than to miss a fragment
_SOMEONE = -2  # the entity of the first candidate


class Network(NamedTuple):
    """With one hidden layer."""

    embeddings: Floats  # by feature and value
    outputs: Floats

    def hidden(self, features: FeatureValues) -> Floats:
        rows = _summed(self.embeddings, features.reshape(-1, features.shape[-1]))
        return np.maximum(rows, 0).reshape(*features.shape[:-1], self.outputs.shape[0])

    def __call__(self, features: FeatureValues) -> Floats:
        return self.hidden(features) @ self.outputs


@kernel
def _summed(embeddings: Floats, features: FeatureValues) -> np.ndarray:
    sums = np.zeros((len(features), embeddings.shape[2]), np.float32)
    for row, values in enumerate(features):
        for feature, value in enumerate(values):
            for unit in range(sums.shape[1]):
                sums[row, unit] += embeddings[feature, value, unit]
    return sums


class Dialogue(NamedTuple):
    """With an entry for each quotation."""

    candidates: Integers  # a mention of each, padded with NONE
    people: Integers  # their entities
    of_candidates: FeatureValues
    of_moves: FeatureValues
    are_named: Mask  # the candidate in a plain "said Anne"


def speech_features(scene: Scene) -> FeatureValues:
    return describe_quotations(scene, scene.tags)


def dialogue_in(scene: Scene) -> Dialogue:
    turns, tags = turns_of(scene)
    own, (candidates, features) = (
        describe_quotations(scene, tags),
        describe_people(scene, turns, tags),
    )
    people = np.where(candidates == NONE, NONE, scene.entities[candidates])
    people[people == quoters(scene, tags)[:, None]] = NONE
    people[:, 0] = _SOMEONE
    are_named = (people == scene.entities[scene.tags, None]) & are_plainly_tagged(scene)[:, None]
    for_each = np.repeat(own[:, None], CANDIDATES, 1)
    return Dialogue(
        candidates,
        people,
        np.dstack([features, for_each]),
        np.hstack([own, np.roll(own, 1, 0)]),
        are_named,
    )


def odds_of(dialogue: Dialogue, roles: Floats, moves: Floats) -> tuple[Floats, Floats]:
    """From the scores of each candidate as speaker and as hearer, and those of the moves."""
    people, roles = dialogue.people, roles + dialogue.are_named[..., None] * [_PLAIN, 0]
    moves[go_on_as_in_news(dialogue.of_moves), :SPEAKS_AGAIN] += _PLAIN
    own = np.exp(roles - roles.max(1, keepdims=True), dtype=float) * (people != NONE)[..., None]
    are_two = ~np.eye(CANDIDATES, dtype=bool)
    are_two[0, 0] = True
    return own[:, :, None, 0] * own[:, None, :, 1] * are_two, np.exp(moves, dtype=float)


class Attribution(NamedTuple):
    """With an entry for each quotation. People are given by one of their mentions, or NONE."""

    speakers: Integers
    chances: Floats
    hearers: Integers
    of_hearers: Floats


class Attributor(NamedTuple):
    speech: Network
    roles: Network
    moves: Network

    def are_speech(self, scene: Scene) -> Mask:
        """Unlike the marks around a title or an odd word."""
        return (self.speech(speech_features(scene))[:, 0] > _IS_SPEECH) & ~are_titles(scene)

    def attribute(self, scene: Scene) -> Attribution:
        candidates, people, of_candidates, of_moves, _ = dialogue = dialogue_in(scene)
        odds = odds_of(dialogue, self.roles(of_candidates), self.moves(of_moves))
        states, rows = chances_of(people, *odds)[0], np.arange(len(people))

        def likeliest(chances: Floats) -> tuple[Integers, Floats]:
            slots = 1 + chances[:, 1:].argmax(1)
            own = chances[rows, slots].clip(max=0.999).round(3)
            return np.where(own >= _A_GUESS, candidates[rows, slots], NONE), own

        speakers, chances = likeliest(states.sum(2))
        return Attribution(
            speakers, chances, *likeliest(states.sum(1) * (candidates != speakers[:, None]))
        )

    def save(self, path: Path) -> None:
        layers = {
            f"{name}.{part}": weights.astype(np.float16)
            for name, network in self._asdict().items()
            for part, weights in network._asdict().items()
        }
        np.savez(path, allow_pickle=False, **layers)


@cache
def bundled_attributor() -> Attributor:
    with np.load(WEIGHTS) as stored:
        layers = {name: it.astype(np.float32) for name, it in stored.items()}
    networks = (
        [layers[f"{name}.{part}"] for part in Network._fields] for name in Attributor._fields
    )
    return Attributor(*map(Network._make, networks))
