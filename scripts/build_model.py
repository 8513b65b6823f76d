"""Train the bundled model on the three views of OntoGUM train.

    python scripts/build_model.py ONTOGUM [--without-non-commercial] [--out MODEL]

ONTOGUM is a folder with train.conll and train.conllu; docs/development.md describes them.
"""

import json
import sys
import tempfile
from pathlib import Path

import click

from coref_lib.formats.conversion import render
from coref_lib.models.kinds import BUNDLED
from coref_pipelines.cli.main import execute
from coref_pipelines.io.inputs.finding import find_inputs
from coref_pipelines.io.inputs.reading import read_piece

CONFIG = Path(__file__).parents[1] / "configs/bundled-model.yaml"
# GUM's genres whose texts allow commercial use, by its LICENSE.txt. The others forbid it or are
# not listed there.
COMMERCIAL = {"academic", "bio", "court", "interview", "news", "voyage"}


def records_of(path, genres=None):
    pieces = (piece for split in find_inputs([str(path)]).splits for piece in split.pieces)
    records = (record for piece in pieces for record in read_piece(piece))
    return [r for r in records if genres is None or r.document.metadata["genre"] in genres]


def words_alone(record):
    """As raw text comes: without speakers."""
    fields = json.loads(render(record, "jsonl", new_chains=False)[0])
    return json.dumps({k: fields[k] for k in ("id", "sentences", "clusters")}) + "\n"


def write_views(ontogum, split, folder, genres=None):
    paths = []
    for suffix in ("conll", "conllu"):
        records = records_of(ontogum / f"{split}.{suffix}", genres)
        paths.append(folder / f"{split}.{suffix}")
        paths[-1].write_text("".join(r.source.text for r in records), encoding="utf-8")
    paths.append(folder / f"{split}.jsonl")
    paths[-1].write_text("".join(map(words_alone, records)), encoding="utf-8")
    return paths


@click.command()
@click.argument("ontogum", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--without-non-commercial", is_flag=True, help="Only texts that allow such use.")
@click.option("--out", default=str(BUNDLED), help="[default: the bundled model]")
def main(ontogum, without_non_commercial, out):
    with tempfile.TemporaryDirectory() as folder:
        genres = COMMERCIAL if without_non_commercial else None
        views = map(str, write_views(ontogum, "train", Path(folder), genres))
        sys.exit(execute(["train", *views, "--config", str(CONFIG), "--out", out, "--overwrite"]))


if __name__ == "__main__":
    main()
