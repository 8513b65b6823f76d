"""Speed on raw text."""

import os
import re
import time
from collections import Counter
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from unittest import mock

from benchmarks.harness import FAST, Bench, coref, write_texts
from benchmarks.plain_text import texts_in
from coref_lib.documents.batches import Batch, run_steps
from coref_lib.documents.document import Record
from coref_lib.entities.resolution import describe
from coref_lib.features.preparation import extract_mentions
from coref_lib.formats.files import Columns
from coref_lib.formats.output.rendering import Style, render_batch
from coref_lib.formats.raw_text.rows import record_of
from coref_lib.models.kinds import ModelFile
from coref_lib.steps import deciding_steps
from coref_lib.syntax.builtin import parsing
from coref_lib.syntax.parser import add_syntax, find_parser
from coref_pipelines.runners.local_workers import collect_garbage_rarely
from coref_schemas.settings import Options
from tests.corpora import read

_PARSERS = "builtin", "en_core_web_md"


def all_text(bench: Bench) -> Path:
    return write_texts(bench.folder / "corpus.jsonl", texts_in(bench.corpora))


def raw_speed(bench: Bench) -> None:
    """A million words that do not repeat: spaCy once, between two runs of ours on each side."""
    out = "--out", bench.folder / "corpus-out.jsonl", "--overwrite"
    command = "predict", all_text(bench), *FAST, *out
    coref(*command)  # compiles
    ours, spacy = _PARSERS
    for parser in (ours, ours, spacy, ours, ours):
        run = coref(*command, "--parser", parser)
        print(f"{parser}: {run}, of one process {run.largest_megabytes:,.0f} MB; ", end="")
        print(f"{run.words:,} words, {run.words / run.seconds:,.0f} a second")


def outputs(bench: Bench) -> None:
    """The million words into each kind of result, in turn; the best of three runs."""
    corpus, folder, best = all_text(bench), bench.folder, {}
    wanted = {
        "entities": ("--out", folder / "o.jsonl"),
        "entities and edits": ("--out", folder / "e.jsonl", "--replace-pronouns"),
        "table with edits": ("--table", folder / "t.parquet", "--replace-pronouns"),
        "chunks": ("--chunks", folder / "c.parquet"),
        "edits, chunks and a table of entities": (
            *("--out", folder / "a.jsonl", "--replace-pronouns"),
            *("--chunks", folder / "a.parquet", "--entities", folder / "b.parquet"),
        ),
    }
    for name, options in [*wanted.items()] * 3:
        seconds = coref("predict", corpus, *FAST, *options, "--overwrite").seconds
        best[name] = min(seconds, best.get(name, seconds))
    for name, seconds in best.items():
        print(f"{name}: {seconds:.1f} s, {wanted[name][1].stat().st_size / 1e6:.1f} MB")


def short_rows(bench: Bench) -> None:
    """The million words as passages and as sentences, into four outputs; the best of two."""
    texts, folder = list(texts_in(bench.corpora)), bench.folder
    sentences = [sentence for text in texts for sentence in re.split(r"(?<=[.?!])\s+", text)]
    wanted = ["--out", folder / "o.jsonl", "--replace-pronouns", "--overwrite"]
    wanted += [f"--{name}={folder / name}.parquet" for name in ("table", "chunks", "entities")]
    for rows in texts, sentences:
        path = write_texts(folder / "rows.jsonl", rows)
        print(
            f"{len(rows):,} rows: {min(coref('predict', path, *FAST, *wanted) for _ in range(2))}"
        )


def cores(bench: Bench) -> None:
    """Each model pinned to one core and on all, on text that takes one core about a minute."""
    texts, every = texts_in(bench.corpora), os.sched_getaffinity(0)
    shares = {"fast": texts * 6, "balanced": texts[::2], "accurate": texts[::10]}
    for model, own in (shares | {"multilingual": texts[::12]}).items():
        options = "--model", model, "--out", bench.folder / "o.jsonl", "--overwrite"
        coref("predict", write_texts(bench.folder / "rows.jsonl", own[::200]), *options)  # warms up
        path, runs = write_texts(bench.folder / "rows.jsonl", own), []
        for allowed in {min(every)}, every:
            os.sched_setaffinity(0, allowed)
            runs.append(coref("predict", path, *options))
        one, all = runs
        ratio = f"{one.seconds / all.seconds:.2f}"
        print(f"{model}, {one.words:,} words: {one} against {all}, {ratio}", flush=True)


def _by_stage(batches: list[list[Record]]) -> dict[str, float]:
    """Microseconds a word, on one core."""
    model, parser, seconds = ModelFile("fast").load(), find_parser(None), Counter()

    def timed(name: str, function: Callable) -> Callable:
        def call(*arguments: object) -> object:
            began, result = time.perf_counter(), function(*arguments)
            seconds[name] += time.perf_counter() - began
            return result

        return call

    words = 0
    with (
        mock.patch.object(parsing, "words_in", timed("(words)", parsing.words_in)),
        mock.patch.object(parsing, "analyse", timed("(kernels)", parsing.analyse)),
    ):
        for records in batches:
            batch = timed("syntax", add_syntax)(Batch("", records, is_strict=True), parser)
            batch = timed("mentions", extract_mentions)(batch, model.settings)
            decided = run_steps(deciding_steps(model, lambda: model, Options()), [batch])
            batch = timed("decoding", next)(decided)
            timed("writing", render_batch)(describe(batch, Options()), Style("jsonl"))
            words += sum(len(record.document.words) for record in batch.items)
    return {name: round(1e6 * taken / words, 2) for name, taken in seconds.items()}


def _one_text(text: str) -> list[list[Record]]:
    return [[record_of({"text": text}, Columns(), str)]]


def raw_stages(bench: Bench) -> None:
    """Microseconds a word on that corpus, and again once every distinct word is known."""
    collect_garbage_rarely()
    _by_stage(_one_text("Ada said that she would load the kernels."))
    began, records = time.perf_counter(), read(all_text(bench), columns=True)
    print(f"reading: {time.perf_counter() - began:.2f} s")
    for _ in range(2):
        print(_by_stage([records[start : start + 200] for start in range(0, len(records), 200)]))


def long_document(bench: Bench) -> None:
    """Single texts: prose, a sentence without an end, and a list of names."""
    collect_garbage_rarely()
    prose = "\n\n".join(texts_in(bench.corpora)).split(" ")
    names = [word for word in dict.fromkeys(prose) if word.isalpha() and word.istitle()]
    clause = "and the man who saw her in the garden of his friend".split()
    shapes = {
        "words of prose": (lambda n: " ".join(islice(cycle(prose), n)), 20_000, 200_000, 2_000_000),
        "words in a sentence": (lambda n: " ".join(islice(cycle(clause), n)), 1_000, 10_000),
        "names": (lambda n: ", ".join(map("{} {}".format, names[:n], names[1:])), 500, 5_000),
    }
    _by_stage(_one_text(" ".join(prose)))  # so that no size pays for meeting new words
    for shape, (text_of, *sizes) in shapes.items():
        for size in sizes:
            stages, path = _by_stage(_one_text(text := text_of(size))), bench.folder / "long.txt"
            path.write_text(text, encoding="utf-8")
            run = coref("predict", path, *FAST, "--out", bench.folder / "long.jsonl", "--overwrite")
            each = sum(taken for name, taken in stages.items() if name.isalpha())
            print(f"{size:,} {shape}: {each:.1f} µs a word; the command {run}, {run.words:,} words")
