"""Accuracy against speed, beside spaCy's pipeline alone and, where Maven is at hand, CoreNLP."""

import json
import os
import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import joblib

from benchmarks.harness import Bench, conll_f1, coref, write_rows, write_texts
from benchmarks.plain_text import texts_in
from tests.corpora import read

_PLOT = Path(__file__).parents[1] / "docs/images/peers.png"
# Without the parts that our use of it leaves out. Small batches stay in the processor's cache.
_SPACY = """import json, sys, spacy
texts = (json.loads(line)["text"] for line in open(sys.argv[1], encoding="utf-8"))
pipeline = spacy.load("en_core_web_md", exclude=["lemmatizer", "attribute_ruler", "senter"])
for _ in pipeline.pipe(texts, batch_size=8): pass"""
_CORENLP = "4.5.10"
_POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>peer</groupId><artifactId>peer</artifactId><version>1</version>
<dependencies>{}</dependencies></project>"""
_DEPENDENCY = """<dependency><groupId>edu.stanford.nlp</groupId>
<artifactId>stanford-corenlp</artifactId><version>{}</version>{}</dependency>"""


def _corenlp(bench: Bench, texts: dict[str, str]) -> tuple[float, Path]:
    folder = bench.folder / "corenlp"
    folder.mkdir(exist_ok=True)
    parts = (_DEPENDENCY.format(_CORENLP, c) for c in ("", "<classifier>models</classifier>"))
    (folder / "pom.xml").write_text(_POM.format("".join(parts)))
    subprocess.run(["mvn", "-q", "-B", "dependency:copy-dependencies"], cwd=folder, check=True)
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    (folder / "list").write_text("\n".join(texts))
    command = """java -Xmx8g -cp target/dependency/* edu.stanford.nlp.pipeline.StanfordCoreNLP
        -annotators tokenize,pos,lemma,ner,depparse,coref -coref.algorithm statistical
        -ner.applyFineGrained false -threads 2 -fileList list -outputFormat json"""
    began = time.perf_counter()
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    seconds, rows = time.perf_counter() - began, []
    for name, text in texts.items():
        found = json.loads((folder / f"{name}.json").read_text(encoding="utf-8"))
        # Java counts UTF-16 units, which differ from characters after an emoji.
        at = [n for n, c in enumerate(text + " ") for _ in range(1 + (ord(c) > 0xFFFF))]
        clusters = [
            [
                (at[words[0]["characterOffsetBegin"]], at[words[-1]["characterOffsetEnd"]])
                for m in chain
                if (tokens := found["sentences"][m["sentNum"] - 1]["tokens"])
                and (words := tokens[m["startIndex"] - 1 : m["endIndex"] - 1])
            ]
            for chain in found["corefs"].values()
        ]
        rows.append({"id": name, "text": text, "clusters": [c for c in clusters if len(c) > 1]})
    return seconds, write_rows(bench.folder / "corenlp.jsonl", rows)


def _rows(bench: Bench, texts: dict[str, str]) -> Path:
    return write_rows(bench.folder / "raw.jsonl", [{"id": n, "text": texts[n]} for n in texts])


def _ours(bench: Bench, texts: dict[str, str], options: str) -> tuple[float, Path]:
    out = bench.folder / "raw-out.jsonl"
    command = "predict", _rows(bench, texts), "--model", *options.split(), "--out", out
    return coref(*command, "--overwrite").seconds, out


def _spacy_alone(bench: Bench, texts: dict[str, str]) -> float:
    """A process for each core, which is quicker than its own `n_process`."""
    cores, own = joblib.cpu_count(), sorted(texts.values(), key=len)
    paths = [write_texts(bench.folder / f"{n}.jsonl", own[n::cores]) for n in range(cores)]
    began, variables = time.perf_counter(), os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    runs = [subprocess.Popen([sys.executable, "-c", _SPACY, it], env=variables) for it in paths]
    if any(run.wait() for run in runs):
        sys.exit("spaCy failed")
    return time.perf_counter() - began


def peers(bench: Bench) -> None:
    """F1 on OntoGUM dev as raw text, and speed on a share of all text. It draws their plot."""
    key, every = bench.ontogum("dev-text.jsonl"), texts_in(bench.corpora)
    dev = {record.document.id: record.document.raw_text for record in read(key)}
    # Slower systems get every nth text, so that start-up weighs little on any.
    steps = {"fast": 1, "fast --parser en_core_web_md": 2, "balanced": 3}
    steps |= {"accurate": 10, "multilingual": 12}
    systems = {name: (partial(_ours, options=name), step) for name, step in steps.items()}
    if shutil.which("mvn"):
        systems[f"CoreNLP {_CORENLP}, statistical"] = _corenlp, 12

    def share(step: int) -> tuple[dict[str, str], int]:
        texts = {str(number): text for number, text in enumerate(every[::step])}
        return texts, coref("predict", _rows(bench, texts), *counting).words

    counting, points = ("--model", "fast", "--out", bench.folder / "n.jsonl", "--overwrite"), {}
    for name, (resolve, step) in systems.items():
        f1, (texts, words) = conll_f1(key, resolve(bench, dev)[1]), share(step)
        points[name] = (speed := words / resolve(bench, texts)[0]), f1
        print(f"{name}: F1 {f1:.2f}; {words:,} words, {speed:,.0f} a second", flush=True)
    texts, words = share(2)
    print(f"spaCy alone: {(speed := words / _spacy_alone(bench, texts)):,.0f} words a second")
    _draw(points, speed)


def _draw(points: dict[str, tuple[float, float]], of_spacy: float) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4.2), layout="constrained")
    panel = figure.subplots()
    for name, point in points.items():
        panel.plot(*point, "o", color="grey" if name.startswith("CoreNLP") else "tab:blue")
        panel.annotate(name, point, (7, 4), textcoords="offset points")
    panel.axvline(of_spacy, color="grey", linestyle=":", label="spaCy alone, with no coreference")
    panel.set(xscale="log", xlabel="Words a second, on all cores", ylabel="CoNLL F1 on OntoGUM dev")
    panel.xaxis.set_major_formatter("{x:,.0f}")
    panel.margins(0.12)
    panel.legend()
    figure.savefig(_PLOT, dpi=100)
