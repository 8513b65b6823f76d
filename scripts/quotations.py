"""Learn who says a quotation, from speakers.jsonl as `fast` and `balanced` resolve its texts.

    python -m scripts.quotations CORPORA

This rewrites coref_lib/speech/attributor.npz in about five minutes, and first prints how
it does on a fifth of the texts when those are held out.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, TypeVar

import click
import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import expit

from coref_lib.consolidation.steps import scene_in, with_speeches
from coref_lib.mentions.columns import NONE
from coref_lib.speech.attribution import (
    WEIGHTS,
    Attributor,
    Dialogue,
    Network,
    dialogue_in,
    odds_of,
    speech_features,
)
from coref_lib.speech.conversation import MOVES, chances_of
from coref_lib.speech.quotation_features import LONGEST_PAUSE, OF_A_QUOTATION, VALUES, pause_before
from coref_lib.speech.scene import NAME, PERSON_NOUN, THING, Scene
from coref_lib.speech.speaker_features import OF_A_PERSON
from scripts.corpora import FOLDER
from scripts.labelled_speakers import NO_SPEECH, UNKNOWN, Passage, passages, standing_for

UNITS, EPOCHS, RATE, DECAY, DROPOUT = 48, 5, 0.01, 0.08, 0.2
STRETCH = 40  # quotations in a step of learning
Item = TypeVar("Item")


class Example(NamedTuple):
    dialogue: Dialogue
    are_right: np.ndarray  # for each speech, and its candidates as speaker and as hearer


class Learner:
    """AdamW, with the weights averaged over the later steps."""

    def __init__(self, features: int, outputs: int, random: np.random.Generator) -> None:
        shapes = (features, VALUES, UNITS), (UNITS, outputs)
        self.network = Network(*(random.normal(0, 0.1, it).astype(np.float32) for it in shapes))
        self._means, self._squares, self.average = (
            Network(*map(np.zeros_like, self.network)) for _ in range(3)
        )
        self._random, self._steps = random, 0

    def scores(self, features: np.ndarray) -> np.ndarray:
        hidden = self.network.hidden(features)
        kept = (self._random.random(hidden.shape) > DROPOUT) / (1 - DROPOUT)
        self._last = features, hidden * kept, kept * (hidden > 0)
        return self._last[1] @ self.network.outputs

    def step(self, slopes: np.ndarray) -> None:
        """Along the slopes of the log-likelihood by the last scores."""
        features, hidden, gates, slopes = (
            it.reshape(-1, it.shape[-1]) for it in (*self._last, slopes)
        )
        columns = (features + VALUES * np.arange(features.shape[1])).ravel()
        starts = np.arange(len(features) + 1) * features.shape[1]
        shape = len(features), features.shape[1] * VALUES
        matrix = csr_matrix((np.ones(len(columns)), columns, starts), shape)
        gradients = matrix.T @ (slopes @ self.network.outputs.T * gates), hidden.T @ slopes
        self._steps += 1
        parts = self.network, self._means, self._squares, self.average, gradients
        for weights, mean, square, average, gradient in zip(*parts, strict=True):
            mean += 0.1 * (gradient.reshape(mean.shape) - mean)
            square += 0.005 * (gradient.reshape(mean.shape) ** 2 - square)
            size = np.sqrt(square / (1 - 0.995**self._steps)) + 1e-2
            weights += RATE * (mean / size - DECAY * weights)
            average += 3 / (self._steps + 2) * (weights - average)


def _shuffled(items: Sequence[Item], random: np.random.Generator) -> Iterator[Item]:
    return (items[n] for _ in range(EPOCHS) for n in random.permutation(len(items)))


def speech_network(labelled: Sequence[Passage], random: np.random.Generator) -> Network:
    features = np.vstack([speech_features(scene_in(passage.found)) for passage in labelled])
    speakers = np.concatenate([passage.speakers for passage in labelled])
    rows, learner = (
        random.permutation(np.flatnonzero(speakers != NONE)),
        Learner(OF_A_QUOTATION, 1, random),
    )
    for own in _shuffled(np.array_split(rows, len(rows) // STRETCH), random):
        learner.step((speakers[own, None] != NO_SPEECH) - expit(learner.scores(features[own])))
    return learner.average


def _spoken(passage: Passage, are_speech: np.ndarray) -> tuple[Scene, np.ndarray]:
    """With the label of each of its speeches."""
    found, starts = with_speeches(passage.found, are_speech), passage.found.quotations["start"]
    return scene_in(found), passage.speakers[np.isin(starts, found.quotations["start"])]


def _hearers(scene: Scene, speakers: np.ndarray, characters: np.ndarray) -> np.ndarray:
    """Whom a speech calls by name, or else the other voice if that is the same on both sides."""
    sides = np.full((2, len(speakers)), UNKNOWN)
    for side, order in zip(sides, (range(len(speakers)), range(len(speakers))[::-1]), strict=True):
        for last, number in pairwise(order):
            if pause_before(scene.quotations, max(last, number)) < LONGEST_PAUSE:
                side[number] = side[last] if speakers[last] == speakers[number] else speakers[last]
    found = np.where((sides[0] == sides[1]) | (sides.min(0) < 0), sides.max(0), UNKNOWN)
    calls = np.flatnonzero(scene.are_calls & (characters >= 0))
    calls = calls[characters[calls] != speakers[scene.quoted_in[calls]]]
    found[scene.quoted_in[calls]] = characters[calls]
    return found


def example_of(passage: Passage) -> Example | None:
    """Of the entities that stand for someone, one with their name is wanted, or one in a tag.

    That leaves "her mother" to be traced to a name, and "the mariner" as he is.
    """
    if not (passage.speakers >= 0).any():
        return None
    scene, speakers = _spoken(passage, passage.speakers != NO_SPEECH)
    dialogue = Dialogue(*(column[speakers != NONE] for column in dialogue_in(scene)))
    people = dialogue.people
    characters = np.where(people >= 0, standing_for(passage, scene.entities)[people.clip(0)], NONE)
    named = scene.entities[(scene.kinds >= NAME) & (passage.characters != NONE)]
    tags = scene.tags[(scene.tags != NONE) & np.isin(scene.kinds[scene.tags], (THING, PERSON_NOUN))]
    are_owned = scene.text.relations["is_owner"][scene.text.places["start"][scene.heads[tags]]]
    are_named, are_tagged = (
        np.isin(people, named),
        np.isin(people, scene.entities[tags[are_owned == 0]]),
    )

    def are_right(labels: np.ndarray) -> np.ndarray:
        own = labels[speakers != NONE, None]
        found = characters == own
        found &= are_named | are_tagged | ~(found & are_named).any(1, keepdims=True)
        found[:, 0] = ~found.any(1)
        return found | (own < 0)

    hearers = _hearers(scene, speakers, passage.characters)
    return Example(dialogue, are_right(speakers)[:, :, None] & are_right(hearers)[:, None])


def trained(labelled: Sequence[Passage], seed: int = 0) -> Attributor:
    """By the likelihood of all the right states."""
    random = np.random.default_rng(seed)
    roles = Learner(OF_A_PERSON + OF_A_QUOTATION, 2, random)
    moves = Learner(2 * OF_A_QUOTATION, MOVES, random)
    stretches = [
        (example, slice(start, start + STRETCH))
        for example in filter(None, map(example_of, labelled))
        for start in range(0, len(example.are_right), STRETCH)
    ]
    for (dialogue, are_right), own in _shuffled(stretches, random):
        _, people, of_candidates, of_moves, _ = part = Dialogue(*(it[own] for it in dialogue))
        states, odds = odds_of(part, roles.scores(of_candidates), moves.scores(of_moves))
        free = chances_of(people, states, odds)
        wanted = chances_of(people, states * are_right[own], odds)
        slopes = wanted[0] - free[0]
        roles.step(np.dstack([slopes.sum(2), slopes.sum(1)]))
        moves.step(wanted[1] - free[1])
    return Attributor(speech_network(labelled, random), roles.average, moves.average)


def outcomes(passage: Passage, attributor: Attributor) -> Iterator[tuple[float, bool]]:
    """For each labelled speech, the chance that was given to a speaker, and whether rightly."""
    are_speech = attributor.are_speech(scene_in(passage.found))
    yield from [(0, False)] * (passage.speakers[~are_speech] >= 0).sum()
    if are_speech.any():
        scene, speakers = _spoken(passage, are_speech)
        said = attributor.attribute(scene)
        given = standing_for(passage, scene.entities)[scene.entities[said.speakers]]
        yield from zip(
            said.chances[speakers >= 0],
            ((given == speakers) & (said.speakers != NONE))[speakers >= 0],
            strict=True,
        )


@click.command()
@click.argument("corpora", type=FOLDER)
def main(corpora: Path) -> None:
    by_model = {model: list(passages(corpora, model)) for model in ("fast", "balanced")}
    by_model["fast, without paragraphs"] = list(passages(corpora, "fast", line_end=" "))
    everything = [passage for own in by_model.values() for passage in own]
    attributor = trained([passage for passage in everything if passage.fold])
    for model, own in by_model.items():
        chances, are_right = np.array(
            [it for p in own if not p.fold for it in outcomes(p, attributor)]
        ).T
        print(f"{model}: {are_right.mean():.1%} of {len(chances)}, confidence {chances.mean():.1%}")
    trained(everything).save(WEIGHTS)


if __name__ == "__main__":
    main()
