"""Rebuild `accurate`. It needs the `train` extra.

    python scripts/build_accurate.py CORPORA WORK [--out FILE] [--without-non-commercial]

docs/development.md describes the corpora. On two cores this takes hours. WORK keeps a
checkpoint of each epoch, and the same command goes on from the last.

It trains a network, then a larger one, and lets the first learn from the second's labels.
"""

import shutil
from pathlib import Path

import click
import yaml
from corpora import COMMERCIAL, FOLDER, coref
from laying_out import lay_out, lay_out_unlabelled, rich_in_pronouns, train_sparse

from coref_lib.models.kinds import ACCURATE

CONFIG = Path(__file__).parents[1] / "configs/accurate-model.yaml"

# Each changes the config. The teacher takes too long to be `accurate` itself.
TEACHER = (
    {"encoder": "FacebookAI/roberta-large", "epochs": 5},
    {"depth": 20, "layers": 12, "learning_rate": 4e-4},
)
DISTILLED = (
    {"from_model": "first", "teacher": "teacher", "unlabelled": "unlabelled.jsonl", "epochs": 1},
    {"rehearsals": 0, "learning_rate": 3e-4},
)
UNLABELLED = {  # words of each
    "wikipedia": 80_000,
    "oanc-written": 50_000,
    "fiction": 40_000,
    "history": 20_000,
    "speeches": 15_000,
    "meetings": 15_000,
}


def train(corpora, model, settings=(), fine_tuning=()):
    if not model.exists():
        config = yaml.safe_load(CONFIG.read_text(encoding="utf-8")) | dict(settings)
        config["fine_tuning"] |= fine_tuning
        (path := model.with_suffix(".yaml")).write_text(yaml.safe_dump(config), encoding="utf-8")
        options = "--config", path, "--dev", corpora / "ontogum/dev-text.jsonl", "--resume"
        coref("train", model.with_name("ontogum.jsonl"), *options, "--out", model)


@click.command()
@click.argument("corpora", type=FOLDER)
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option("--out", default=ACCURATE, help="[default: in place of the bundled file]")
@click.option("--without-non-commercial", is_flag=True, help="Only GUM's texts that allow it.")
def main(corpora, work, out, without_non_commercial):
    if without_non_commercial:  # or else it would reuse a stage that learned from those texts
        work /= "without-non-commercial"
    work.mkdir(parents=True, exist_ok=True)
    genres = COMMERCIAL if without_non_commercial else None
    lay_out(corpora, work, genres)
    lay_out_unlabelled(rich_in_pronouns(corpora, UNLABELLED), work)
    train_sparse(corpora, work, genres)
    train(corpora, work / "first")
    train(corpora, work / "teacher", *TEACHER)
    train(corpora, model := work / ACCURATE.name, *DISTILLED)
    shutil.copy(model, out)


if __name__ == "__main__":
    main()
