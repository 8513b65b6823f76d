"""Rebuild the bundled parser and `fast` and, on request, `accurate` and the word lists.

    python scripts/build_bundled.py CORPORA [--out FOLDER] [--without-non-commercial] [--accurate]

docs/development.md describes the corpora. On two cores this takes about half an hour, and
`accurate` three hours more.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import gap
from distillation import model_labelled_rows

from coref_lib.entities.resolution import Resolution
from coref_lib.formats.output.rendering import render
from coref_lib.learning.sharding import Fold
from coref_lib.mentions import word_classes
from coref_lib.models.kinds import ACCURATE, BUNDLED, read_model
from coref_lib.syntax.builtin.parser_file import BUNDLED_PARSER
from coref_pipelines.io.inputs.finding import find_inputs
from coref_pipelines.io.inputs.reading import read_piece

CONFIG = Path(__file__).parents[1] / "configs/bundled-model.yaml"
ACCURATE_CONFIG = CONFIG.with_name("accurate-model.yaml")
COREF = Path(sys.executable).with_name("coref")
FOLDS, HALF = 4, Fold(0, 2)
BOOKS = 70  # of LitBank, by file name; the benchmarks score the others
# GUM's genres whose texts allow commercial use, by its LICENSE.txt. The others forbid it or are
# not listed there.
COMMERCIAL = {"academic", "bio", "court", "interview", "news", "voyage"}
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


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


def train_parser(gum, corpora, scratch, out):
    treebanks = write(scratch / "gum-train.conllu", gum), corpora / "ewt/train.conllu"
    coref("train-parser", *treebanks, "--out", out)


def jackknifed(gum, texts, corpora, scratch):
    """Each text parsed by a parser that never saw it, so that the model meets real mistakes."""
    for fold in range(FOLDS):
        held_out = {record.document.name for record in gum[fold::FOLDS]}
        parser, prepared = scratch / f"{fold}.parser", scratch / f"jackknifed-{fold}"
        train_parser([r for r in gum if r.document.name not in held_out], corpora, scratch, parser)
        rows = write(scratch / "texts.jsonl", [r for r in texts if r.document.name in held_out])
        coref("prepare", rows, "--config", CONFIG, "--parser", parser, "--out", prepared)
        yield prepared


def given_views(conll, conllu, scratch):
    return [
        write(scratch / "train.conll", conll),
        write(scratch / "train.conllu", conllu),
        write(scratch / "train.jsonl", conllu, words_alone),  # for spaCy
    ]


def train_fast(views, out, **settings):
    more = out.with_name("more.yaml")
    more.write_text(json.dumps(settings, default=str))
    coref("train", *views, "--config", CONFIG, "--config", more, "--out", out)


def train_accurate(gum, conllu, texts, corpora, scratch, out, *options):
    """OntoGUM keeps GUM's words, so that both schemes are learned from one pass of the encoder."""
    text_of = {record.document.name: record.document.raw_text for record in texts}
    main = scratch / "ontogum.jsonl"
    write(main, conllu, lambda r: words_alone(r, "speakers", text=text_of[r.document.name]))
    write(scratch / "gum.conllu", gum)
    passages = gap.passages_in(corpora / "gap/gap-development.tsv")
    write(scratch / "gap.jsonl", passages, lambda passage: json.dumps(gap.as_row(passage)) + "\n")
    (scratch / "litbank").mkdir()
    for book in sorted((corpora / "litbank").glob("*.conll"))[:BOOKS]:
        shutil.copy(book, scratch / "litbank")
    config = shutil.copy(ACCURATE_CONFIG, scratch)
    coref("train", main, "--config", config, "--out", out, "--resume", *options)


def calibrate_accurate(path, gum, conll, conllu, texts, corpora, scratch):
    """By a stand-in that learns from half of OntoGUM train, and is judged on the other half."""
    scratch.mkdir(exist_ok=True)
    gum, conll, conllu = (
        [r for r in view if not HALF.holds(r.document.id)] for view in (gum, conll, conllu)
    )
    held_out = write(scratch / "held-out.jsonl", [r for r in texts if HALF.holds(r.document.id)])
    train_fast(given_views(conll, conllu, scratch), scratch / "fast.coref", calibration_folds=0)
    stand_in, options = scratch / "stand-in", ("--dev", held_out, "--epochs", 4)
    train_accurate(gum, conllu, texts, corpora, scratch, stand_in, *options)
    calibration = read_model(stand_in.read_bytes(), str(stand_in)).calibration
    model = read_model(path.read_bytes(), str(path))
    model.trained.description.calibration = calibration
    path.write_bytes(model.trained.to_bytes())


def distilled_from(teacher, parser, corpora, scratch):
    rows, prepared = scratch / "model-labelled.jsonl", scratch / "model-labelled"
    write(rows, model_labelled_rows(teacher, corpora), lambda row: json.dumps(row) + "\n")
    coref("prepare", rows, "--config", CONFIG, "--parser", parser, "--out", prepared)
    return prepared


@click.command()
@click.argument("corpora", type=_FOLDER)
@click.option("--out", type=_FOLDER, help="[default: in place of the bundled files]")
@click.option("--without-non-commercial", is_flag=True, help="Only GUM's texts that allow it.")
@click.option("--accurate", is_flag=True, help="That model too. Run it again to resume.")
@click.option("--word-lists", type=_FOLDER, metavar="NLTK_DATA", help="These too, in place.")
def main(corpora, out, without_non_commercial, accurate, word_lists):
    if word_lists:
        from lexicon import write_lexicon
        from word_classes import write_word_classes

        write_lexicon(word_lists)
        write_word_classes(word_classes.PATH)
    genres = COMMERCIAL if without_non_commercial else None
    gum = records_of(corpora / "gum/train.conllu", genres)
    conll, conllu, texts = (
        records_of(corpora / "ontogum" / name, genres)
        for name in ("train.conll", "train.conllu", "train-text.jsonl")
    )
    parser, model = (out / path.name if out else path for path in (BUNDLED_PARSER, BUNDLED))
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        train_parser(gum, corpora, scratch, parser)
        raw = list(jackknifed(gum, texts, corpora, scratch))
        views = [*given_views(conll, conllu, scratch), *raw]
        teacher = out / ACCURATE.name if out and accurate else ACCURATE
        if accurate:
            train_fast(views, scratch / "fast.coref", calibration_folds=0)
            dev = "--dev", corpora / "ontogum/dev-text.jsonl"
            train_accurate(gum, conllu, texts, corpora, scratch, teacher, *dev)
            calibrate_accurate(teacher, gum, conll, conllu, texts, corpora, scratch / "half")
        if not without_non_commercial:
            views.append(distilled_from(teacher, parser, corpora, scratch))
        train_fast(views, scratch / "distilled.coref", calibration_inputs=raw)
        shutil.copy(scratch / "distilled.coref", model)


if __name__ == "__main__":
    main()
