"""Rebuild the bundled parser and `fast` and, on request, the word lists.

    python scripts/build_bundled.py CORPORA [--out FOLDER] [--without-non-commercial]

docs/development.md describes the corpora. On two cores this takes about half an hour.
"""

import json
import shutil
import tempfile
from pathlib import Path

import click
from corpora import COMMERCIAL, FOLDER, coref, records_of, words_alone, write
from distillation import model_labelled_rows

from coref_lib.mentions import word_classes
from coref_lib.models.kinds import ACCURATE, FAST
from coref_lib.syntax.builtin.parser_file import BUNDLED_PARSER

CONFIG = Path(__file__).parents[1] / "configs/bundled-model.yaml"
FOLDS = 4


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


def distilled_from(teacher, parser, corpora, scratch):
    rows, prepared = scratch / "model-labelled.jsonl", scratch / "model-labelled"
    write(rows, model_labelled_rows(teacher, corpora), lambda row: json.dumps(row) + "\n")
    coref("prepare", rows, "--config", CONFIG, "--parser", parser, "--out", prepared)
    return prepared


@click.command()
@click.argument("corpora", type=FOLDER)
@click.option("--out", type=FOLDER, help="[default: in place of the bundled files]")
@click.option("--without-non-commercial", is_flag=True, help="Only GUM's texts that allow it.")
@click.option("--word-lists", type=FOLDER, metavar="NLTK_DATA", help="These too, in place.")
def main(corpora, out, without_non_commercial, word_lists):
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
    parser, model = (out / path.name if out else path for path in (BUNDLED_PARSER, FAST))
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        train_parser(gum, corpora, scratch, parser)
        raw = list(jackknifed(gum, texts, corpora, scratch))
        views = [*given_views(conll, conllu, scratch), *raw]
        if not without_non_commercial:
            views.append(distilled_from(ACCURATE, parser, corpora, scratch))
        train_fast(views, scratch / "distilled.coref", calibration_inputs=raw)
        shutil.copy(scratch / "distilled.coref", model)


if __name__ == "__main__":
    main()
