"""All the running text of the corpora, none of it twice."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from tests.corpora import read


def _treebank(path: Path) -> Iterator[str]:
    for record in read(path):
        yield " ".join(re.findall(r"(?m)^# text = (.*)", record.source.text))


def _gap(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        yield from dict.fromkeys(row["Text"] for row in rows)


def texts_in(corpora: Path) -> list[str]:
    """The novels go by chapter, and LitBank's excerpts of them are left out."""
    texts = []
    for split in ("train", "dev"):
        rows = read(corpora / f"ontogum/{split}-text.jsonl")
        texts += [row.document.raw_text for row in rows]
        texts += _treebank(corpora / f"ewt/{split}.conllu")
    for path in sorted((corpora / "gap").glob("*.tsv")):
        texts += _gap(path)
    novels = sorted((corpora / "books").glob("*.txt"))
    for path in novels:
        texts += re.split(r"(?im)^(?=chapter )", path.read_text(encoding="utf-8"))
    for path in sorted((corpora / "litbank").glob("*.conll")):
        if not path.name.startswith(tuple(novel.stem for novel in novels)):
            texts += [" ".join(record.document.words) for record in read(path)]
    return texts
