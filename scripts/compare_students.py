"""Plot a student's accuracy against the amount of model-labelled text, and against its depth.

    python scripts/compare_students.py CORPORA WORK

WORK is that of build_balanced.py, with its labels. It keeps each student, so the same command goes
on where it stopped. The students learn for a short time, from those labels and OntoGUM alone.
"""

from pathlib import Path

import click
import yaml
from corpora import FOLDER, coref
from matplotlib.figure import Figure

from coref_lib.encoder.model_file import TrainedNetwork
from coref_lib.models.encoder import STUDENT, STUDENTS_WINDOW
from coref_lib.models.kinds import BALANCED

PICTURE = Path(__file__).parents[1] / "docs/images/students.png"
SHARES, DEPTHS = (0, 0.1, 0.3), (2, 4, 6)  # of the labelled text, and of the encoder


def student(corpora, work, share, depth):
    """The millions of labelled words that it read, and its CoNLL F1 on dev."""
    model = work / f"student-{share}-{depth}.safetensors"
    tuning = {"whole": True, "window": STUDENTS_WINDOW, "depth": depth, "passes": share or 1}
    config = {"encoder": STUDENT, "epochs": 2, "calibration_folds": 0, "fine_tuning": tuning}
    if share:
        labels = f"{BALANCED.name}.labels"
        config |= {"teacher": "accurate", "unlabelled": "unlabelled.jsonl", "labels": labels}
    if not model.exists():
        (path := model.with_suffix(".yaml")).write_text(yaml.safe_dump(config), encoding="utf-8")
        options = "--config", path, "--dev", corpora / "ontogum/dev-text.jsonl"
        coref("train", work / "ontogum.jsonl", *options, "--resume", "--out", model)
    training = TrainedNetwork.from_bytes(model.read_bytes(), str(model)).description.training
    words = share * training.counts.get("model_labelled_words", 0)
    return words / 1e6, 100 * max(training.dev_conll_f1)


@click.command()
@click.argument("corpora", type=FOLDER)
@click.argument("work", type=FOLDER)
def main(corpora, work):
    by_text = dict(student(corpora, work, share, DEPTHS[-1]) for share in SHARES)
    by_depth = {depth: student(corpora, work, SHARES[1], depth)[1] for depth in DEPTHS}
    names = (
        f"Millions of model-labelled words, with {DEPTHS[-1]} layers",
        f"Layers, with {list(by_text)[1]:.1f} million words",
    )
    figure = Figure(figsize=(8, 3), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for panel, scores, name in zip(panels, (by_text, by_depth), names, strict=True):
        panel.plot(scores.keys(), scores.values(), "o-")
        panel.set_xticks(list(scores), [f"{round(place, 1):g}" for place in scores])
        panel.set_xlabel(name)
        panel.margins(0.15)
        for place, score in scores.items():
            panel.annotate(f"{score:.1f}", (place, score), (-22, 7), textcoords="offset points")
    panels[0].set_ylabel("CoNLL F1 on OntoGUM dev")
    figure.savefig(PICTURE, dpi=100)


if __name__ == "__main__":
    main()
