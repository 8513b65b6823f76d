"""Speed on raw text, against Stanford CoreNLP where Maven and Java are at hand."""

import json
import re
import shutil
import subprocess
import time
from pathlib import Path

from benchmarks.harness import Bench, conll_f1, coref
from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Record
from coref_lib.features.preparation import extract_mentions
from coref_lib.models.prediction import resolve
from coref_lib.syntax.parser import add_syntax, find_parser
from coref_pipelines.io.inputs.model_files import ModelFile
from tests.corpora import read

_CORENLP = "4.5.10"
_POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>peer</groupId><artifactId>peer</artifactId><version>1</version>
<dependencies>{}</dependencies></project>"""
_DEPENDENCY = """<dependency><groupId>edu.stanford.nlp</groupId>
<artifactId>stanford-corenlp</artifactId><version>{}</version>{}</dependency>"""


def _text(record: Record) -> str:
    """A document's sentences as GUM gives them untokenised, run together."""
    return " ".join(re.findall(r"(?m)^# text = (.*)", record.source.text))


def _write_rows(path: Path, rows: list[dict]) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def long_document(bench: Bench) -> None:
    """One raw text of 20,000 words and one of 200,000, made of LitBank's excerpts."""
    words = [word for book in read(bench.corpora / "litbank") for word in book.document.words]
    for count in (20_000, 200_000):
        path = bench.folder / f"{count}.txt"
        path.write_text(" ".join((words * 2)[:count]), encoding="utf-8")
        print(count, coref("predict", path, "--out", bench.folder / "long.jsonl", "--overwrite"))


def _corenlp(bench: Bench, texts: dict[str, str]) -> tuple[float, Path]:
    folder = bench.folder / "corenlp"
    folder.mkdir()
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
    return seconds, _write_rows(bench.folder / "corenlp.jsonl", rows)


def raw_text(bench: Bench) -> None:
    """OntoGUM dev as untokenised text: once, and ten times over."""
    key, out = bench.ontogum("dev.conllu"), bench.folder / "raw-out.jsonl"
    records = read(key)
    texts = {record.document.id: _text(record) for record in records}
    words = sum(len(record.document.words) for record in records)
    for times in (10, 1):
        rows = [{"id": name + "-" * n, "text": texts[name]} for n in range(times) for name in texts]
        path = _write_rows(bench.folder / "raw.jsonl", rows)
        run = coref("predict", path, "--out", out, "--overwrite")
        print(f"{times} times: {run}, {times * words / run.seconds:,.0f} words/s")
    print(f"F1 {conll_f1(key, out):.2f} with {find_parser(None).name}")
    model, parser, texts_read = ModelFile(None).load(), find_parser(None), read(path, columns=True)
    parser.load()
    resolve(extract_mentions(Batch("", records[:1]), model.settings), model)
    began = time.perf_counter()
    parsed = add_syntax(Batch("", texts_read), parser)
    parsing = time.perf_counter() - began
    resolve(extract_mentions(parsed, model.settings), model)
    print(f"the parser takes {parsing / (time.perf_counter() - began):.0%} of the time on a text")
    if shutil.which("mvn"):
        seconds, response = _corenlp(bench, texts)
        speed = f"{seconds:.1f} s, {words / seconds:,.0f} words/s"
        print(f"CoreNLP {_CORENLP}, statistical: {speed}, F1 {conll_f1(key, response):.2f}")
