"""Learn who says a quotation, from LitBank's first 70 books as `fast` resolves them.

    python -m scripts.quotations CORPORA

This rewrites coref_lib/speech/weights.json in about a minute, and prints how it does on books
that are held out in turn.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix

from coref_lib.consolidation.steps import Linked, consolidated, scene_in
from coref_lib.documents.document import Record
from coref_lib.features.preparation import prepare
from coref_lib.mentions.columns import NONE
from coref_lib.models.kinds import FAST, read_model
from coref_lib.models.prediction import clustered
from coref_lib.speech.attribution import NO_SPEECH, UNNAMED, WEIGHTS, Attributor
from coref_lib.speech.speaker_features import (
    FIRST_PERSON,
    SECOND_PERSON,
    SPEAKER_FEATURES,
    VALUES,
    Scene,
)
from coref_lib.syntax.parser import find_parser, with_syntax
from coref_pipelines.io.inputs.finding import find_inputs
from coref_pipelines.io.inputs.reading import read_piece
from scripts import litbank

FOLDS, PENALTY = 5, 2.0
ROUNDS = 3  # each learns on the earlier speakers that the last one's weights chose
UNTRAINED = Attributor(np.zeros((len(SPEAKER_FEATURES), VALUES)))


class Book(NamedTuple):
    scene: Scene
    chains: np.ndarray  # of each mention, in the key
    speakers: dict[int, int | None]  # the chain for each quotation; None if it is no speech
    said: int  # how many quotations the key has


def books(corpora: Path) -> Iterator[Book]:
    model = read_model(FAST.read_bytes(), str(FAST))
    paths = map(str, litbank.books_in(corpora)[: litbank.TRAINING_BOOKS])
    for piece in (piece for split in find_inputs(list(paths)).splits for piece in split.pieces):
        for key in filter(lambda found: isinstance(found, Record), read_piece(piece)):
            (document,) = with_syntax([key.document], find_parser(None))
            evidence = prepare(document, model.settings, [])
            linked = clustered(*model.link([evidence]), model.settings)
            found = consolidated(Linked(Record.unlabelled(document), linked, evidence.text))
            if found.consolidation and len(found.consolidation.quotations):
                scene = scene_in(found.consolidation)
                said = litbank.quotations_in(key, corpora)
                chains = litbank.chain_of_each_word(key)[scene.heads]
                yield Book(scene, chains, labels(scene, said), len(said))


def labels(scene: Scene, said: list[litbank.Said]) -> dict[int, int | None]:
    """A quotation that we cut otherwise than the key does has none."""
    found = scene.quotations[["start", "end"]].tolist()
    alone = (n for n, (a, b) in enumerate(found) if all(s.end <= a or b <= s.start for s in said))
    matched = {litbank.counterpart(each, found): each.chain for each in said}
    return dict.fromkeys(alone) | {n: chain for n, chain in matched.items() if n is not None}


def choices(book: Book, attributor: Attributor) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each quotation, its candidates' features and which of them are right."""
    said = attributor.attribute(book.scene)
    for number, speaker in book.speakers.items():
        candidates = said.candidates[number][said.candidates[number] != NONE]
        are_right = (candidates >= 0) & (book.chains[candidates.clip(0)] == speaker)
        if not are_right.any():
            are_right = candidates == (NO_SPEECH if speaker is None else UNNAMED)
        if len(candidates):
            yield said.features[number, : len(candidates)], are_right


def fitted(examples: Sequence[tuple[np.ndarray, np.ndarray]]) -> Attributor:
    """By the marginal likelihood of the right candidates."""
    features, are_right = map(np.concatenate, zip(*examples, strict=True))
    groups = np.repeat(np.arange(len(examples)), [len(right) for _, right in examples])
    rows, feature = np.nonzero(features != NONE)
    shape = len(features), len(SPEAKER_FEATURES) * VALUES
    matrix = csr_matrix(
        (np.ones(len(rows)), (rows, feature * VALUES + features[rows, feature])), shape
    )

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(matrix @ weights)
        total, right = np.bincount(groups, odds), np.bincount(groups, odds * are_right)
        slopes = matrix.T @ (odds / total[groups] - odds * are_right / right[groups])
        value = np.log(total / right).sum() + PENALTY / 2 * weights @ weights
        return value, slopes + PENALTY * weights

    best = minimize(loss, np.zeros(shape[1]), jac=True, method="L-BFGS-B").x
    return Attributor(best.reshape(len(SPEAKER_FEATURES), VALUES))


def trained(books: Sequence[Book]) -> Attributor:
    attributor = UNTRAINED
    for _ in range(ROUNDS):
        attributor = fitted([choice for book in books for choice in choices(book, attributor)])
    return attributor


def outcomes(book: Book, attributor: Attributor) -> Iterator[tuple[float, bool]]:
    """Each speaker's chance, and whether most of its entity is the key's speaker."""
    scene, said = book.scene, attributor.attribute(book.scene)
    families = scene.text.words["pronoun"][scene.heads]
    are_voices = (scene.quoted_in != NONE) & np.isin(families, (FIRST_PERSON, SECOND_PERSON))
    for number, speaker in book.speakers.items():
        if speaker is not None and (mention := said.speakers[number]) != NONE:
            own = book.chains[(scene.entities == scene.entities[mention]) & ~are_voices]
            yield said.chances[number], litbank.commonest(own) == speaker


@click.command()
@click.argument("corpora", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(corpora: Path) -> None:
    everything, held_out = list(books(corpora)), []
    for fold in range(FOLDS):
        attributor = trained([book for n, book in enumerate(everything) if n % FOLDS != fold])
        held_out += [
            each for book in everything[fold::FOLDS] for each in outcomes(book, attributor)
        ]
    chances, are_right = np.array(held_out).T
    print(f"{are_right.sum():.0f} of {sum(book.said for book in everything)} right")
    slope, intercept = np.polyfit(chances, are_right, 1).tolist()
    WEIGHTS.write_text(Attributor(trained(everything).weights, slope, intercept).to_json())


if __name__ == "__main__":
    main()
