"""The accuracy, speed and memory of `balanced`."""

from statistics import median

from benchmarks.harness import Bench, conll_f1, coref, write_rows
from benchmarks.text import all_text
from coref_lib import Resolver
from coref_schemas import ENGLISH_NAMES
from tests.corpora import SAMPLE
from tests.encoder.links import BLIND, failing
from tests.entities.judging import rows_of


def balanced(bench: Bench) -> None:
    """On each view of OntoGUM dev."""
    for view in map(bench.ontogum, ("dev.conll", "dev.conllu", "dev-text.jsonl")):
        out = bench.folder / f"out{view.suffix}"
        run = coref("predict", view, "--model", "balanced", "--out", out, "--overwrite")
        print(f"{view.name}: F1 {conll_f1(view, out):.2f}, {run}")


def links(bench: Bench) -> None:
    """The short cases of rare kinds of link."""
    for model in ENGLISH_NAMES:
        for cases in map(rows_of, (bench.corpora.parent / "cases/links.jsonl", BLIND)):
            wrong = failing(cases, Resolver.load(model))
            print(f"{model}: {len(cases) - len(wrong)} of {len(cases)}; wrong:", *wrong)


def balanced_speed(bench: Bench) -> None:
    """A paragraph, a novel, and a third of all text before and after `fast` on spaCy's parses."""
    out = "--out", bench.folder / "out.jsonl", "--overwrite"
    ours, spacy = ("--model", "balanced"), ("--model", "fast", "--parser", "en_core_web_md")
    for options in spacy, ours:  # the first run of each compiles
        runs = [coref("predict", SAMPLE / "paragraph.txt", *options, *out) for _ in range(4)]
    print(f"a paragraph: {median(run.seconds for run in runs[1:]):.2f} s")
    run = coref("predict", bench.corpora / "books/105_persuasion.txt", *ours, *out)
    print(f"a novel of {run.words:,} words: {run}")
    corpus = write_rows(bench.folder / "third.jsonl", rows_of(all_text(bench))[::3])
    for options in ours, spacy, ours:
        run = coref("predict", corpus, *options, *out)
        speed = f"{run.words / run.seconds:,.0f} words/s"
        print(*options, f"{run}, of one process {run.largest_megabytes:,.0f} MB, {speed}")
