"""Model-labelled rows: what `accurate` makes of unannotated text, for `fast` to learn from."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import gap
import numpy as np
from scipy.special import softmax

from coref_lib.approaches.clusterers import closure
from coref_lib.documents.document import Document
from coref_lib.documents.offsets import OffsetMap
from coref_lib.encoder.ranking import Ranking, decide
from coref_lib.features.preparation import prepare
from coref_lib.models.encoder import AdaptedEncoder
from coref_lib.models.prediction import chains_of
from coref_lib.syntax.parser import find_parser, with_syntax

PASSAGE = 4000  # characters, at least; about as long as GUM's documents
SUREST = 0.25  # the share of texts to keep; more teach no more, and make a larger model


class Labelled(NamedTuple):
    text: str
    clusters: list[list[gap.Bounds]]
    uncertainty: float


def passages_of(novel: Path) -> Iterator[str]:
    passage = ""
    for paragraph in novel.read_text(encoding="utf-8").split("\n\n"):
        passage += paragraph + "\n\n"
        if len(passage) >= PASSAGE:
            yield passage
            passage = ""


def texts_of(treebank: Path) -> Iterator[str]:
    for document in treebank.read_text(encoding="utf-8").split("# newdoc")[1:]:
        paragraphs = (re.findall("# text = (.*)", each) for each in document.split("# newpar"))
        yield "\n\n".join(map(" ".join, paragraphs)).strip()


def labelled_by(teacher: AdaptedEncoder, texts: Iterable[str]) -> Iterator[Labelled]:
    threshold = teacher.trained.description.threshold
    unparsed = [Document("", [], [], raw_text=text) for text in texts]
    for document in with_syntax(unparsed, find_parser(None)):
        (ranking,) = teacher.rank([prepare(document, teacher.settings, [])])
        found = chains_of(teacher.decode(ranking, threshold), teacher.settings, with_links=False)
        offsets = OffsetMap(document)
        clusters = [[offsets.slice(*span[:2])[:2] for span in chain] for chain in found.chains]
        yield Labelled(offsets.text, clusters, uncertainty_of(ranking, threshold))


def uncertainty_of(ranking: Ranking, threshold: float) -> float:
    """The number of wrong decisions that the teacher expects, for each link that it makes."""
    arcs = decide(ranking, threshold)
    entities = closure(arcs.anaphors, arcs.antecedents, len(ranking.heads))
    is_linked = arcs.scores > threshold
    is_same = (entities[ranking.antecedents] == entities[:, None]) & is_linked[:, None]
    chances = softmax(np.pad(ranking.scores, ((0, 0), (0, 1)), constant_values=threshold), 1)
    return chances[~np.column_stack([is_same, ~is_linked])].sum() / max(is_linked.sum(), 1)


def agrees(labelled: Labelled, passage: dict[str, str]) -> bool:
    """Whether the teacher chose as GAP's annotators did."""
    pronoun = gap.span_of(passage, "Pronoun")
    return all(
        gap.is_chosen(gap.span_of(passage, name), pronoun, labelled.clusters, gap.CLOSELY)
        == (passage[f"{name}-coref"] == "TRUE")
        for name in "AB"
    )


def surest(labelled: list[Labelled]) -> list[Labelled]:
    limit = np.quantile([each.uncertainty for each in labelled], SUREST, method="lower")
    return [each for each in labelled if each.uncertainty <= limit]


def model_labelled_rows(model: Path, corpora: Path) -> Iterator[dict]:
    teacher = AdaptedEncoder.from_bytes(model.read_bytes(), str(model))
    teacher.load()
    passages = gap.passages_in(corpora / "gap/gap-development.tsv")
    hard = zip(labelled_by(teacher, (p["Text"] for p in passages)), passages, strict=True)
    novels = (p for novel in sorted(corpora.glob("books/*.txt")) for p in passages_of(novel))
    kept = {
        "gap": [labelled for labelled, passage in hard if agrees(labelled, passage)],
        "books": surest(list(labelled_by(teacher, novels))),
        "ewt": surest(list(labelled_by(teacher, texts_of(corpora / "ewt/train.conllu")))),
    }
    for source, texts in kept.items():
        for number, (text, clusters, _) in enumerate(texts):
            yield {"id": f"{source}_{number}", "text": text, "clusters": clusters}
