"""What the scripts that build the bundled models share."""

import json
import subprocess
import sys
from pathlib import Path

import click

from coref_lib.entities.resolution import Resolution
from coref_lib.formats.output.rendering import render
from coref_lib.learning.sharding import Fold
from coref_pipelines.io.inputs.finding import find_inputs
from coref_pipelines.io.inputs.reading import read_piece

COREF = Path(sys.executable).with_name("coref")
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
# Of each corpus's train documents. No network learns from these, so confidence can be fitted there.
HELD_OUT = Fold(0, 10)
# GUM's genres whose texts allow commercial use, by its LICENSE.txt. The others forbid it or are
# not listed there.
COMMERCIAL = {"academic", "bio", "court", "interview", "news", "voyage"}


def coref(*arguments):
    subprocess.run([COREF, *map(str, arguments), "--overwrite"], check=True)


def records_of(path, genres):
    pieces = (piece for split in find_inputs([str(path)]).splits for piece in split.pieces)
    records = (record for piece in pieces for record in read_piece(piece))
    return [r for r in records if genres is None or r.document.name.split("_")[-2] in genres]


def write(path, records, text_of=lambda record: record.source.text):
    path.write_text("".join(map(text_of, records)), encoding="utf-8")
    return path


def words_alone(record, *more, **added):
    fields = json.loads(render(Resolution(record), "jsonl", new_chains=False)[0])
    names = "id", "sentences", *more, "clusters"
    return json.dumps({name: fields[name] for name in names if name in fields} | added) + "\n"
