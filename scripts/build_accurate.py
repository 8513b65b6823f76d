"""Rebuild `accurate`. It needs the `train` extra.

    python scripts/build_accurate.py CORPORA WORK [--out FILE] [--without-non-commercial]

docs/development.md describes the corpora. On two cores this takes hours. WORK keeps a
checkpoint of each epoch, and the same command goes on from the last.

It trains a network, then a larger one, and lets the first learn from the second's labels.
"""

import gzip
import json
import re
import shutil
from pathlib import Path

import click
import gap
import yaml
from build_bundled import train_fast
from corpora import COMMERCIAL, FOLDER, HELD_OUT, coref, records_of, words_alone, write
from hard_cases import hard_cases

from coref_lib.models.kinds import ACCURATE

CONFIG = Path(__file__).parents[1] / "configs/accurate-model.yaml"
DOMAINS = "fiction", "news", "science", "email", "inclusive"
ROUNDS = 10  # of made-up cases
MOST_JUDGED = 20_000  # words of each held-out part, so that none outweighs the others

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
_PRONOUN = re.compile(r"(?i)\b(he|him|his|she|her|it|its|they|them|their)\b")


def as_line(row):
    return json.dumps(row) + "\n"


def rows_in(path):
    with gzip.open(path) as lines:
        return list(map(json.loads, lines))


def domain(corpora, name):
    return rows_in(corpora / "domains" / name / "train.jsonl.gz")


def up_to(words, rows):
    for row in rows:
        if words > 0:
            words -= len(row["text"].split())
            yield row


def held_out(rows):
    return up_to(MOST_JUDGED, (row for row in rows if HELD_OUT.holds(row["id"])))


def unlabelled(corpora):
    """The passages of each genre that are richest in pronouns."""
    for name, words in UNLABELLED.items():
        rows = rows_in(corpora / f"unlabelled/{name}.jsonl.gz")
        rows.sort(key=lambda row: -len(_PRONOUN.findall(row["text"])) / len(row["text"]))
        yield from up_to(words, rows)


def learned(path, genres):
    return [r for r in records_of(path, genres) if not HELD_OUT.holds(r.document.id)]


def lay_out(corpora, work, genres):
    """The files that the config names."""
    gum, conllu, texts = (
        learned(corpora / name, genres)
        for name in ("gum/train.conllu", "ontogum/train.conllu", "ontogum/train-text.jsonl")
    )
    text_of = {record.document.name: record.document.raw_text for record in texts}
    # OntoGUM keeps GUM's words, so that both schemes are learned from one pass of the encoder.
    main = work / "ontogum.jsonl"
    write(main, conllu, lambda r: words_alone(r, "speakers", text=text_of[r.document.name]))
    write(work / "gum.conllu", gum)
    write(work / "hard-cases.jsonl", hard_cases(ROUNDS), as_line)
    if not (raw := work / "unlabelled.jsonl").exists():  # a new file would be labelled again
        write(raw, unlabelled(corpora), as_line)
    rows = {name: domain(corpora, name) for name in DOMAINS}
    rows["gap"] = list(map(gap.as_row, gap.passages_in(corpora / "gap/gap-development.tsv")))
    for name, own in rows.items():
        write(work / f"{name}.jsonl", [r for r in own if not HELD_OUT.holds(r["id"])], as_line)
    rows["gum"] = domain(corpora, "gum")
    for name, own in rows.items():
        write(work / f"{name}-held-out.jsonl", held_out(own), as_line)


def train_sparse(corpora, work, genres):
    """To be mixed in. `fast` will not do, as it has learned from what is held out."""
    views = [
        write(work / name, learned(corpora / "ontogum" / name, genres))
        for name in ("train.conll", "train.conllu", "train-text.jsonl")
    ]
    train_fast(views, work / "sparse.coref", parser="builtin", calibration_folds=0)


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
    train_sparse(corpora, work, genres)
    train(corpora, work / "first")
    train(corpora, work / "teacher", *TEACHER)
    train(corpora, model := work / ACCURATE.name, *DISTILLED)
    shutil.copy(model, out)


if __name__ == "__main__":
    main()
