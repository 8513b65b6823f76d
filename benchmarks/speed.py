"""The speed of prediction: the whole process, its stages, and starting up."""

import os
import subprocess
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.harness import COREF, FAST, Bench, coref, yardstick
from coref_lib.approaches import approach_for
from coref_lib.entities.resolution import Resolution
from coref_lib.features.candidates import find_candidates
from coref_lib.features.preparation import prepare
from coref_lib.formats.output.rendering import render
from coref_lib.models.kinds import ModelFile
from coref_lib.models.prediction import chains_of
from tests.corpora import SAMPLE, read


def prediction(bench: Bench) -> None:
    """OntoGUM dev 100 times over, in yardsticks: loops that split each line. The best of two."""

    def report(name: str, text: Path, source: Path, *options: object) -> None:
        out = "--out", bench.folder / f"p{text.suffix}", "--overwrite"
        command = "predict", source, *out, *FAST, *options
        unit, run = yardstick(text), min(coref(*command) for _ in range(2))
        unit = min(unit, yardstick(text))
        speed = f"{run.words / run.seconds:,.0f} words/s, {run.seconds / unit:.1f} x {unit:.2f} s"
        print(f"{name}: {run}, {speed}", flush=True)

    conll, conllu = (bench.repeated(bench.ontogum(f"dev.{s}"), 100) for s in ("conll", "conllu"))
    report("CoNLL-2012", conll, conll)
    report("CoNLL-2012, one worker", conll, conll, "--workers", 1)
    report("CoNLL-U", conllu, conllu)
    coref("prepare", conll, "--out", bench.folder / "records", "--overwrite")
    report("prepared records", conll, bench.folder / "records")
    (config := bench.folder / "classic.yaml").write_text("{features: classic, window: 50}")
    model = bench.folder / "windowed.coref"
    coref("train", bench.ontogum("train.conll"), "--config", config, "--out", model, "--overwrite")
    report("CoNLL-2012, classic features with a window of 50", conll, conll, "--model", model)


def _seconds_by_stage(path: Path) -> tuple[dict[str, float], int, int]:
    model, seconds = ModelFile("fast").load(), {}
    settings, approach = model.settings, approach_for(model.settings)

    def timed(name: str, work: Callable[..., Any], *columns: Iterable) -> list:
        began = time.perf_counter()
        results = list(map(work, *columns))
        seconds[name] = time.perf_counter() - began
        return results

    (records,) = timed("reading", read, [path])
    features = timed("mentions", lambda r: prepare(r.document, settings, [], False)[2], records)
    lists = timed("candidates", lambda f: find_candidates(f, settings.candidate_window), features)
    found = timed("decoding", lambda f: chains_of(model.decode(f), settings, False), features)
    timed(
        "arcs", lambda f, c: approach.decode(f, c, model.weights), features, lists
    )  # a part of it
    resolved = [replace(r, coreference=c) for r, c in zip(records, found, strict=True)]
    timed(
        "writing", lambda record: render(Resolution(record), record.source.format, True), resolved
    )
    return seconds, sum(len(r.document.words) for r in records), sum(c.arcs() for c in lists)


def stages(bench: Bench) -> None:
    """Microseconds a word in each stage of `predict`, on one core; the best of three."""
    for suffix in ("conll", "conllu"):
        rounds = [_seconds_by_stage(bench.ontogum(f"train.{suffix}")) for _ in range(4)][1:]
        _, words, arcs = rounds[0]
        best = {name: min(seconds[name] for seconds, _, _ in rounds) for name in rounds[0][0]}
        print(suffix, {name: round(1e6 * value / words, 2) for name, value in best.items()})
        print(f"  {1e9 * best['arcs'] / arcs:.0f} ns an arc, {arcs / words:.1f} arcs a word")


def first_run(bench: Bench) -> None:
    """Seconds of CPU for a paragraph with nothing compiled, and for a page, which compiles."""
    paragraph, page = SAMPLE / "paragraph.txt", bench.folder / "page.txt"
    page.write_text(read(bench.ontogum("dev-text.jsonl"))[0].document.raw_text, encoding="utf-8")
    for model in "fast", "balanced":
        variables = os.environ | {"NUMBA_CACHE_DIR": str(bench.folder / f"kernels-{model}")}
        for name, path in ("first", paragraph), ("first", page), ("later", paragraph):
            command, before = [COREF, "predict", path, "--model", model, "--show"], os.times()
            subprocess.run(command, check=True, capture_output=True, env=variables)
            seconds = sum(os.times()[2:4]) - sum(before[2:4])
            print(f"{model}, {path.stat().st_size:,} bytes, {name}: {seconds:.1f} s", flush=True)


def start_up(bench: Bench) -> None:
    """`coref --help`, and `predict` on one short parsed document; the best of five."""
    short = bench.folder / "short.conllu"
    short.write_text(min((r.source.text for r in read(bench.ontogum("dev.conllu"))), key=len))
    for arguments in (
        ["--help"],
        ["predict", short, *FAST, "--out", bench.folder / "s.conllu", "--overwrite"],
    ):
        times = []
        for _ in range(5):
            began = time.perf_counter()
            subprocess.run([COREF, *arguments], check=True, capture_output=True)
            times.append(time.perf_counter() - began)
        print(f"{arguments[0]}: {min(times):.2f} s")
