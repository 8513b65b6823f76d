"""Ordinary slips harm no input, and nothing is left out or published in silence."""

import bz2
import gzip
import io
import json
import lzma
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from coref_pipelines.jobs import analyze
from tests.corpora import SAMPLE, read

COREF = Path(sys.executable).with_name("coref")
DEV = (SAMPLE / "dev.conll").read_bytes()
CURIE = "Marie Curie moved to Paris. She studied physics."


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    Path("in/a.conll").write_bytes(DEV)


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def lines_of(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


@pytest.mark.parametrize(
    "command",
    [
        "predict in/a.conll --out in/a.conll",
        "predict in/a.conll --out ./in/../in/a.conll",
        "predict in --out linked/a.conll",
        "predict in/*.conll --out hard.conll",
        "predict soft.conll --out in/a.conll",
        "predict in --out p.conll --antecedents in/a.conll",
        "predict in --model m --out p.conll --antecedents m",
        "predict in --parser m --out p.conll --antecedents m",
        "predict prepared --out prepared",
        "predict prepared/documents --texts prepared",
        "convert in/a.conll --out in/a.conll",
        "convert prepared --out prepared/",
        "prepare prepared --out prepared",
        "train in/a.conll --out in/a.conll",
        "train prepared --dev in --out soft.conll",
        "train in --config c.yaml --out c.yaml",
        "train-parser in/a.conll --out hard.conll",
        "analyze in prepared --out prepared",
        "run c.yaml --out prepared",
        "tune c.yaml --out prepared",
        "survey in prepared --out prepared",
        "nightly c.yaml --out prepared",
    ],
)
def test_no_output_may_be_or_hold_an_input(coref, model, command):
    os.symlink("in", "linked")
    os.symlink("in/a.conll", "soft.conll")
    os.link("in/a.conll", "hard.conll")
    shutil.copy(model, "m")
    nightly = {"sets": {"dev": "prepared"}, "candidate": {"model": "fast"}}
    Path("c.yaml").write_text(json.dumps({"train": "prepared", "dev": "in", "nightly": nightly}))
    coref("prepare", "in", "--out", "prepared")
    before, result = snapshot(), coref(*command.split(), "--overwrite")
    assert result.status == 2 and "write to a place outside the inputs" in result.err
    assert snapshot() == before


def test_nor_the_file_that_is_standard_input():
    command = COREF, "convert", "-", "--out", "in/a.conll", "--overwrite"
    with open("in/a.conll") as file:
        done = subprocess.run(command, stdin=file, capture_output=True, text=True)
    assert done.returncode == 2 and "is the standard input" in done.stderr


@pytest.mark.parametrize(("out", "again"), [("in/out.conll", 2), ("in/out", 0)])
def test_a_job_never_reads_what_it_wrote_before(coref, out, again):
    statuses = [coref("predict", "in", "--out", out, "--overwrite").status for _ in range(2)]
    assert statuses == [0, again] and len(read(out)) == 4


def test_a_pipe_is_not_replaced_by_a_file(coref):
    os.mkfifo("links")
    result = coref("predict", "in", "--out", "p.conll", "--antecedents", "links")
    assert result.status == 2 and Path("links").is_fifo()


def stored(data):
    return gzip.compress(data, compresslevel=0)


@pytest.mark.parametrize(
    ("pack", "damage"),
    [
        (stored, lambda data: data.replace(b"Wexmouth", b"Waxmouth", 1)),
        *((pack, lambda data: data[:-9]) for pack in (stored, bz2.compress, lzma.compress)),
    ],
)
def test_nothing_of_a_damaged_archive_is_published(coref, pack, damage):
    text = DEV * 30  # more than is read at once
    Path("in/b.gz").write_bytes(damaged := damage(pack(text)))
    assert coref("convert", "in", SAMPLE / "train.conll", "--out", "out").status == 3
    (letter,) = lines_of("out/rejected.jsonl")
    assert len(read("out")) == 4 + 12 and letter["path"] == "in/b.gz"
    assert f"{len(damaged):,} bytes were read" in letter["cause"]
    assert f"gave {len(text) // 100_000}" in letter["cause"]


def test_nor_a_page_of_parquet_that_fails_its_checksum(coref):
    options = {"compression": "none", "write_page_checksum": True, "write_statistics": False}
    pq.write_table(pa.table({"text": [CURIE]}), file := io.BytesIO(), **options)
    Path("rows.parquet").write_bytes(file.getvalue().replace(b"Paris", b"Parma"))
    result = coref("predict", "rows.parquet", "--out", "-")
    assert (result.status, result.out) == (2, "") and "rows.parquet" in result.err


@pytest.mark.parametrize(
    "row",
    [
        {"id": 1, "type": "text", "body": CURIE},
        {"id": 1, "type": {"text": "plain"}, "body": CURIE},
        {"id": 1, "type": {"tokens": ["a"]}, "body": CURIE * 9000},
    ],
)
def test_rows_without_the_text_column_are_refused(coref, row):
    Path("rows.jsonl").write_text(f"{json.dumps(row)}\n" * 2)
    result = coref("predict", "rows.jsonl", "--out", "p.jsonl")
    assert result.status == 2 and "one of 'id', 'type', 'body' with --text-column" in result.err


@pytest.mark.parametrize(("name", "layout"), [("r.jsonl", "%s\n%s\n"), ("r.json", "[%s, %s]")])
def test_but_a_first_row_may_leave_its_text_out(coref, name, layout):
    Path(name).write_text(layout % ('{"id": 1}', json.dumps({"id": 2, "text": CURIE})))
    result = coref("predict", name, "--out", "p.jsonl")
    assert result.status == 0 and f"{name}: some rows have no 'text'" in result.err
    assert [len(row["entities"]) for row in lines_of("p.jsonl")] == [0, 1]


@pytest.mark.parametrize(
    ("name", "content"),
    [("b.jsonl", b'oops\n{"text": "Hi"}\n'), ("b.conll.gz", b"\0" + gzip.compress(DEV)[1:])],
    ids=["first line", "header"],
)
def test_a_corpus_whose_start_is_damaged_is_not_passed_over(coref, name, content):
    Path("in", name).write_bytes(content)
    Path("c.yaml").write_text("max_rejected: 0")
    refused = coref("predict", "in", "--out", "p.conll", "--config", "c.yaml")
    assert refused.status == 2 and "max_rejected in a --config file" in refused.err
    Path("c.yaml").write_text("max_rejected: 1")
    assert coref("predict", "in", "--out", "p.conll", "--config", "c.yaml").status == 3
    assert [row["path"] for row in lines_of("p.conll.rejected.jsonl")] == [f"in/{name}"]


@pytest.mark.parametrize("name", ["out/p", "out", "out/p/documents", "out/p/documents/*"])
def test_a_shard_that_was_shortened_is_refused(coref, name):
    coref("convert", "in", "--out", "out/p")
    (shard,) = Path("out/p/documents").iterdir()
    shard.write_bytes(DEV[: DEV.index(b"#begin", 1)])
    result = coref("score", "in", name)
    assert result.status == 2 and f"says that it had {len(DEV):,}" in result.err


def test_a_manifest_from_windows_is_read(coref):
    coref("convert", "in", "--out", "out")
    manifest = Path("out/manifest.json")
    manifest.write_text(manifest.read_text().replace("documents/", "documents\\\\"))
    assert len(read("out")) == 4


@pytest.mark.parametrize("closed", ["stdout", "stderr"])
def test_a_reader_that_stops_loses_no_output(closed):
    reading, writing = os.pipe()
    os.close(reading)
    Path("in/notes.log").write_text("It is passed over, with a warning.")
    command = COREF, "predict", "in", "--show", "--out", "f.conll", "--entities", "e.csv"
    done = subprocess.run(command, **{"stderr": subprocess.PIPE, closed: writing})
    os.close(writing)
    assert done.returncode == 0 and len(read("f.conll")) == 4 and Path("e.csv").exists()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("b.conll", b"#begin document (x); part 002\nx 0 0 Oh no\n#end document\n"),
        ("b.conllu", b"# newdoc id = x_2\n1\tcaf\xe9\n"),
        ("b.jsonl", b'{"id": "x_2", "text": 5}\n'),
        ("b.json", b'[{"id": "x_2", "text": 5}]\n'),
        ("b.csv", b"id,text\nx_2,caf\xe9\n"),
        ("x_2.txt", b"caf\xe9"),
    ],
)
def test_a_rejection_names_its_document(coref, name, content):
    Path("in", name).write_bytes(content)
    assert coref("predict", "in", "--out", "out").status == 3
    assert [letter["document"] for letter in lines_of("out/rejected.jsonl")] == ["x_2"]


@pytest.fixture
def skipped():
    for number in range(1100):
        Path(f"in/{number}.png").write_bytes(b"\x89PNG\0")
    os.mkfifo("in/pipe.txt")
    for link, target in {"loop": ".", "ping": "pong", "pong": "ping", "gone.txt": "x"}.items():
        os.symlink(target, f"in/{link}")
    return {f"in/{name}" for name in os.listdir("in")} - {"in/a.conll"}


@pytest.mark.parametrize(
    ("command", "listed_in"),
    [
        ("predict in --out p.conll", "p.conll.passed-over.log"),
        ("prepare in --out p", "p/passed-over.log"),
        ("train in --epochs 1 --out m", "m.passed-over.log"),
        ("predict in --out -", None),
        ("score in in/a.conll", None),
    ],
)
def test_every_file_that_is_skipped_is_listed(coref, skipped, command, listed_in):
    result = coref(*command.split())
    lines = (Path(listed_in).read_text() if listed_in else result.err).splitlines()
    named = {line.partition("passed over ")[2].partition(":")[0] for line in lines} - {""}
    assert result.status == 0 and named == skipped


def test_the_first_rejections_are_shown_and_without_an_output_file_all(coref):
    rows = [{"id": n, "text": 5 if n < 12 else "Hello."} for n in range(100)]
    Path("rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert coref("predict", "rows.jsonl", "--show").err.count("rejected rows.jsonl:") == 12
    shown = coref("predict", "rows.jsonl", "--out", "p.jsonl").err
    assert re.findall(r"rows.jsonl:(\d+)", shown) == [*"12345678"]


def test_a_folder_that_cannot_be_listed_is_a_rejection():
    Path("in/closed").mkdir(mode=0)
    as_a_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    done = subprocess.run([*as_a_user, COREF, "convert", "in", "--out", "out"], capture_output=True)
    Path("in/closed").rmdir()
    assert done.returncode == 3 and b"in/closed: the file cannot be read" in done.stderr


@pytest.mark.parametrize("where", [[], ["--runner=DirectRunner"]])
def test_names_in_latin_1_work_everywhere(coref, where):
    cafe = os.fsdecode(b"caf\xe9")
    os.rename("in/a.conll", key := f"{cafe}.conll")
    Path(f"in/{cafe}.txt").write_text(CURIE)
    Path(f"in/{cafe}.csv").write_text(f"text\n{CURIE}\n")
    Path(f"in/{cafe}.md").write_bytes(b"\xff")
    Path(f"in/{cafe}.log").write_text("Words.")
    tables = "--table", "t.parquet", "--texts", "texts", "--out", "p.jsonl"
    assert coref("predict", "in", key, *tables, *where).status == 3
    assert {row["id"] for row in lines_of("p.jsonl")[:2]} == {"caf%E9", "caf%E9.txt"}
    assert lines_of("p.jsonl.rejected.jsonl")[0]["path"] == "in/caf%E9.md"
    Path("c.yaml").write_text("{train: caf*.conll, dev: caf*.conll, epochs: 1}")
    for command in (
        ("prepare", key, "--out", cafe),
        ("train", cafe, "--epochs", 1, "--out", f"{cafe}.coref"),
        ("analyze", key, cafe, "--out", "report"),
        ("run", "c.yaml", "--out", "results"),
    ):
        assert (result := coref(*command, *where)).status == 0, result.err


def test_escape_codes_in_names_never_reach_the_terminal(coref):
    code = "\x1b]0;title\x07\x9b2J"
    Path(f"in/{code}.rst").write_text("Words.")
    Path(f"in/{code}.txt").write_bytes(b"\xff")
    Path("key.conll").write_bytes(DEV.replace(b"(news/", f"({code}/".encode()))
    for command in (
        ("predict", "in", "--out", f"{code}.jsonl"),
        ("convert", f"absent{code}", "--out", "out"),
        ("score", "key.conll", "key.conll", "--per-document", "--by", "genre"),
    ):
        shown = "".join(coref(*command)[1:])
        assert r"\x1b]0;title\x07" in shown and not {*shown} & {*"\x1b\x07\x9b"}


def test_a_pattern_may_begin_with_a_folder_that_looks_like_one(coref):
    os.rename("in", "in [2024]")
    assert coref("convert", "in [2024]/*.conll", "--out", "out").status == 0
    assert len(read("out")) == 4


def test_two_jobs_do_not_mix_their_files(coref, monkeypatch):
    command, front_pages, second = (
        ["analyze", "in", "in", "--out", "report"],
        analyze.front_pages,
        [],
    )

    def meanwhile(*arguments):
        second.append(subprocess.run([COREF, *command, "--overwrite"], capture_output=True))
        return front_pages(*arguments)

    monkeypatch.setattr(analyze, "front_pages", meanwhile)
    assert coref(*command).status == 0
    assert second[0].returncode == 2 and b"another job is writing" in second[0].stderr


@pytest.mark.parametrize(("name", "options"), [("jsonl", ()), ("conllu", ("--format", "conllu"))])
def test_convert_takes_a_dash_for_standard_output(coref, name, options):
    coref("convert", "in", "--out", f"a.{name}")
    assert coref("convert", "in", "--out", "-", *options).out == Path(f"a.{name}").read_text()
    assert sorted(os.listdir()) == [f"a.{name}", "in"]
