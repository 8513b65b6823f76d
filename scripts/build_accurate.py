"""Rebuild `accurate`. It needs the `train` extra.

    python scripts/build_accurate.py CORPORA WORK [--out FILE] [--without-non-commercial]

docs/development.md describes the corpora. On two cores this takes hours. WORK keeps a
checkpoint of each epoch, and the same command goes on from the last.
"""

import gzip
import json
import shutil
from pathlib import Path

import click
import gap
from build_bundled import train_fast
from corpora import COMMERCIAL, FOLDER, HELD_OUT, coref, records_of, words_alone, write
from hard_cases import hard_cases

from coref_lib.models.kinds import ACCURATE

CONFIG = Path(__file__).parents[1] / "configs/accurate-model.yaml"
DOMAINS = "fiction", "news", "science", "email", "inclusive"
ROUNDS = 10  # of made-up cases
MOST_JUDGED = 20_000  # words of each held-out part, so that none outweighs the others


def as_line(row):
    return json.dumps(row) + "\n"


def domain(corpora, name):
    with gzip.open(corpora / "domains" / name / "train.jsonl.gz") as lines:
        return list(map(json.loads, lines))


def held_out(rows):
    words = 0
    for row in rows:
        if HELD_OUT.holds(row["id"]) and words < MOST_JUDGED:
            words += len(row["text"].split())
            yield row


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


@click.command()
@click.argument("corpora", type=FOLDER)
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option("--out", default=ACCURATE, help="[default: in place of the bundled file]")
@click.option("--without-non-commercial", is_flag=True, help="Only GUM's texts that allow it.")
def main(corpora, work, out, without_non_commercial):
    work.mkdir(parents=True, exist_ok=True)
    genres = COMMERCIAL if without_non_commercial else None
    lay_out(corpora, work, genres)
    train_sparse(corpora, work, genres)
    config, model = shutil.copy(CONFIG, work), work / ACCURATE.name
    dev = corpora / "ontogum/dev-text.jsonl"
    options = "--config", config, "--dev", dev, "--out", model, "--resume"
    coref("train", work / "ontogum.jsonl", *options)
    shutil.copy(model, out)


if __name__ == "__main__":
    main()
