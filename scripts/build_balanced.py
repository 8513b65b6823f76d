"""Rebuild `balanced`, by distilling `accurate`. It needs the `train` extra.

    python scripts/build_balanced.py CORPORA WORK [--out FILE]

docs/development.md describes the corpora. On two cores this takes hours. WORK keeps the teacher's
labels and a checkpoint of each epoch, and the same command goes on from there.
"""

import random
import shutil
from pathlib import Path

import click
import yaml
from corpora import FOLDER, HELD_OUT, coref, write
from laying_out import (
    annotated_rows,
    as_line,
    lay_out,
    lay_out_unlabelled,
    rows_in,
    train_sparse,
    up_to,
)
from short_texts import short_texts

from coref_lib.models.kinds import BALANCED

CONFIG = Path(__file__).parents[1] / "configs/balanced-model.yaml"
WORDS = 2_600_000
SHORT_TEXTS = 1500
# These have much text and few pronouns, so they come this many times as slowly.
SLOWER = {"oanc-technical": 3, "science": 3, "peps": 2, "meetings": 1.5}


def mixed(corpora):
    """All the text, in an order in which any first part has every genre."""
    paths = sorted((corpora / "unlabelled").glob("*.jsonl.gz"))
    genres = {path.name.partition(".")[0]: rows_in(path) for path in paths}
    annotated, chance = annotated_rows(corpora), random.Random(0)
    held_out_books = {row["id"] for row in annotated["fiction"] if HELD_OUT.holds(row["id"])}
    learned = {
        name: [r for r in rows if not HELD_OUT.holds(r["id"])] for name, rows in annotated.items()
    }
    placed = sorted(
        (chance.random() * SLOWER.get(name, 1), f"{name}/{row['id']}", row["text"])
        for name, rows in [*genres.items(), *learned.items()]
        for row in rows
        if row["id"].partition("#")[0] not in held_out_books
    )
    return [{"id": name, "text": text} for _, name, text in placed]


def rounds():
    """The second reads the labels once more, and more of GAP. It gains most at pronouns."""
    config = yaml.safe_load(CONFIG.read_text("utf-8")) | {"labels": f"{BALANCED.name}.labels"}
    yield BALANCED.name, config
    tuning = config["fine_tuning"] | {"learning_rate": 2e-4, "passes": 1}
    tuning["further"] = [
        c | {"share": 0.8} if c["train"] == "gap.jsonl" else c for c in tuning["further"]
    ]
    yield (
        "second.safetensors",
        config | {"from_model": BALANCED.name, "epochs": 3, "fine_tuning": tuning},
    )


@click.command()
@click.argument("corpora", type=FOLDER)
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option("--out", default=BALANCED, help="[default: in place of the bundled file]")
def main(corpora, work, out):
    work.mkdir(parents=True, exist_ok=True)
    lay_out(corpora, work, None)
    lay_out_unlabelled(up_to(WORDS, mixed(corpora)), work)
    train_sparse(corpora, work, None)
    made_up = write(work / "short-texts.jsonl", short_texts(SHORT_TEXTS), as_line)
    inputs = work / "ontogum.jsonl", made_up, "--dev", corpora / "ontogum/dev-text.jsonl"
    for name, config in rounds():
        (path := (work / name).with_suffix(".yaml")).write_text(yaml.safe_dump(config), "utf-8")
        if not (model := work / name).exists():
            coref("train", *inputs, "--config", path, "--resume", "--out", model)
    shutil.copy(model, out)


if __name__ == "__main__":
    main()
