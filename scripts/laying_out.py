"""The files that the bundled networks learn from, and those that are held out from them."""

import gzip
import json
import re

import gap
from build_bundled import train_fast
from corpora import HELD_OUT, records_of, words_alone, write
from hard_cases import hard_cases

from coref_lib.models.sparse import SparseModel

DOMAINS = "fiction", "news", "science", "email", "inclusive", "gum"
ROUNDS = 10  # of made-up cases
MOST_JUDGED = 20_000  # words of each held-out part, so that none outweighs the others
_PRONOUN = re.compile(r"(?i)\b(he|him|his|she|her|it|its|they|them|their)\b")


def as_line(row):
    return json.dumps(row) + "\n"


def rows_in(path):
    with gzip.open(path) as lines:
        return list(map(json.loads, lines))


def annotated_rows(corpora):
    rows = {name: rows_in(corpora / "domains" / name / "train.jsonl.gz") for name in DOMAINS}
    passages = gap.passages_in(corpora / "gap/gap-development.tsv")
    return rows | {"gap": list(map(gap.as_row, passages))}


def up_to(words, rows):
    for row in rows:
        if words > 0:
            words -= len(row["text"].split())
            yield row


def held_out(rows):
    return up_to(MOST_JUDGED, (row for row in rows if HELD_OUT.holds(row["id"])))


def learned(path, genres):
    return [r for r in records_of(path, genres) if not HELD_OUT.holds(r.document.id)]


def lay_out(corpora, work, genres):
    """The files that the configs name."""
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
    for name, rows in annotated_rows(corpora).items():
        write(work / f"{name}.jsonl", [r for r in rows if not HELD_OUT.holds(r["id"])], as_line)
        write(work / f"{name}-held-out.jsonl", held_out(rows), as_line)


def train_sparse(corpora, work, genres):
    """To be mixed in. `fast` will not do, as it has learned from what is held out."""
    if (path := work / "sparse.coref").exists():
        return
    views = [
        write(work / name, learned(corpora / "ontogum" / name, genres))
        for name in ("train.conll", "train.conllu", "train-text.jsonl")
    ]
    train_fast(views, exact := work / "exact.coref", parser="builtin", calibration_folds=0)
    model = SparseModel.from_bytes(exact.read_bytes(), str(exact))
    model.weights = (model.weights * 8).round() / 8  # eighths take a third of the room
    path.write_bytes(model.to_bytes())


def rich_in_pronouns(corpora, wanted):
    """Of each unlabelled genre, so many words from the passages that have the most."""
    for name, words in wanted.items():
        rows = rows_in(corpora / f"unlabelled/{name}.jsonl.gz")
        rows.sort(key=lambda row: -len(_PRONOUN.findall(row["text"])) / len(row["text"]))
        yield from up_to(words, rows)


def lay_out_unlabelled(rows, work):
    if not (path := work / "unlabelled.jsonl").exists():  # a new file would be labelled again
        write(path, rows, as_line)
