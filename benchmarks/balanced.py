"""The accuracy, speed and memory of `balanced`."""

import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import joblib

from benchmarks.harness import Bench, conll_f1, coref, write_texts
from benchmarks.plain_text import texts_in
from coref_lib import Resolver
from coref_lib.encoder.network import ENCODE
from coref_lib.encoder.subwords import subwords_of, windows_of
from coref_lib.models.kinds import ModelFile
from coref_lib.syntax.parser import find_parser, with_syntax
from coref_schemas import ENGLISH_NAMES
from tests.corpora import SAMPLE, read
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
    """A paragraph, and a novel."""
    options = "--model", "balanced", "--out", bench.folder / "out.jsonl", "--overwrite"
    run = min(
        coref("predict", bench.corpora / "books/105_persuasion.txt", *options) for _ in range(2)
    )
    print(f"a novel of {run.words:,} words: {run}")
    runs = [coref("predict", SAMPLE / "paragraph.txt", *options) for _ in range(3)]
    print(f"a paragraph: {median(run.seconds for run in runs):.2f} s")


def encoder_share(bench: Bench) -> None:
    """The whole command on half of all text, before and after a bare pass of its encoder."""
    path = write_texts(bench.folder / "half.jsonl", texts_in(bench.corpora)[::2])
    (model := ModelFile("balanced").load()).load()
    network, size = model.ranker.network, model.trained.description.window
    documents = with_syntax([it.document for it in read(path, columns=True)], find_parser(None))
    texts = (subwords_of(it, network.vocabulary) for it in documents if it.words)
    windows = [it for text in texts for it in windows_of(text, size, network.vocabulary.limit)]
    batches = [network.vocabulary.padded([windows[n] for n in b]) for b in network.batches(windows)]
    command = "predict", path, "--model", "balanced", "--out", bench.folder / "out.jsonl"
    before, began = coref(*command, "--overwrite"), time.perf_counter()
    with ThreadPoolExecutor(joblib.cpu_count()) as pool:
        list(pool.map(lambda batch: len(network.run(ENCODE, *batch)), batches))
    bare = time.perf_counter() - began
    print(f"{sum(window.length for window in windows):,} subwords, the encoder alone: {bare:.1f} s")
    for run in before, coref(*command, "--overwrite"):
        print(f"the command on {run.words:,} words: {run}, {bare / run.seconds:.2f} of that speed")
