"""The files that people want from `predict`."""

import csv
import datetime
import decimal
import gzip
import json
from pathlib import Path

import apache_beam as beam
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from apache_beam.testing.util import assert_that, equal_to
from xopen import xopen

from coref_pipelines.io.inputs import finding
from coref_pipelines.io.outputs.destinations import Destinations
from coref_pipelines.text_transforms import ResolveTexts
from coref_schemas.records import CHUNKS
from tests.corpora import SAMPLE

CURIE = "Marie Curie moved to Paris. She studied physics. Curie won prizes."
REWRITTEN = CURIE.replace("She", "Marie Curie")
NOTES = "# Life\r\n\r\nMarie Curie moved to Paris.\r\n\r\n## Work\r\n\r\n*She* studied `she`.\r\n"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_rows(rows):
    Path("rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return "rows.jsonl"


def test_a_parquet_table_keeps_every_column_with_its_type(coref):
    given = pa.table(
        {
            "key": pa.array([2**64 - 1, 7], pa.uint64()),
            "body": [CURIE, None],
            "at": pa.array([1_000_000_001, None], pa.timestamp("ns", "UTC")),
            "price": [decimal.Decimal("1.10"), None],
            "tokens": [b"\xff", b""],
            "day": [datetime.date(2020, 1, 2)] * 2,
            "entities": pa.array([1, 2], pa.int8()),
        }
    )
    pq.write_table(given, "in.parquet")
    names = "--id-column", "key", "--text-column", "body"
    assert (
        coref("predict", "in.parquet", *names, "--replace-pronouns", "--table", "t.parquet").status
        == 0
    )
    table = pq.read_table("t.parquet")
    assert table.column_names[6:] == [
        "input_entities",
        "entities",
        "resolved_text",
        "edits",
        "quotations",
    ]
    assert table.columns[:7] == given.columns
    assert table["resolved_text"].to_pylist() == [REWRITTEN, None]
    assert 0.75 < table["entities"].to_pylist()[0][0]["mentions"][1]["confidence"] < 1


@pytest.mark.parametrize("options", [(), ("--runner", "DirectRunner")])
def test_rows_of_several_shapes_share_one_table(coref, monkeypatch, options):
    monkeypatch.setattr(finding, "SMALLEST_SPLIT", 1000)
    rows = [{"id": n, "text": CURIE} for n in range(9)]
    rows[0] |= {"mixed": 1, "number": 1, "nested": {"a": 1}, "empty": {}}
    rows[8] |= {"mixed": ["x"], "number": 0.5, "nested": {"b": "c"}}
    result = coref("predict", write_rows(rows), "--table", "t.parquet", *options)
    assert result.status == 0, result.err
    table = pq.read_table("t.parquet").to_pydict()
    assert table["id"] == list(range(9)) and "sentences" not in table
    assert [table[name][::8] for name in ("mixed", "number", "nested", "empty")] == [
        ["1", '["x"]'],
        [1, 0.5],
        [{"a": 1, "b": None}, {"a": None, "b": "c"}],
        ["{}", None],
    ]


@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2", ".xz", ".zst"])
def test_json_lines_are_compressed_as_their_name_says(coref, suffix):
    coref("predict", write_rows([{"id": 1, "text": CURIE}]), "--table", f"t.jsonl{suffix}")
    assert Path(f"t.jsonl{suffix}").read_bytes().startswith(b"{") == (not suffix)
    with xopen(f"t.jsonl{suffix}", threads=0) as file:
        row = json.load(file)
    assert (list(row), row["id"]) == (["id", "text", "entities", "quotations"], 1)


def test_a_cell_never_becomes_a_formula(coref):
    texts = ["=1+1", " @x", "-2+3", "\tA", "-2.5", "a=b"]
    rows = [{"id": -n, "text": text, "=name": "+x"} for n, text in enumerate(texts)]
    coref("predict", write_rows(rows), "--table", "t.csv", "--chunks", "c.tsv")
    with open("t.csv", newline="") as table, open("c.tsv", newline="") as chunks:
        found, cut = list(csv.DictReader(table)), list(csv.DictReader(chunks, delimiter="\t"))
    safe = ["'=1+1", "' @x", "'-2+3", "'\tA", "-2.5", "a=b"]
    assert [row["text"] for row in found] == [row["resolved_text"] for row in cut] == safe
    assert (found[1]["id"], found[1]["'=name"], found[1]["entities"]) == ("-1", "'+x", "[]")


def test_entities_are_listed_with_aliases_and_counts(coref):
    coref("predict", write_rows([{"id": 4, "text": CURIE}]), "--entities", "e.parquet")
    assert pq.read_table("e.parquet").to_pylist() == [
        {"document": 4, "entity": 0, "name": "Marie Curie", "type": "person"}
        | {"aliases": ["Curie"], "count": 3}
    ]


def test_a_folder_of_markdown_becomes_chunks_and_rewritten_files(coref):
    Path("docs/life").mkdir(parents=True)
    Path("docs/life/curie.md").write_bytes(NOTES.encode())
    Path("docs/life/curie.txt").write_text(CURIE)
    result = coref(
        "predict", "docs", "--chunks", "c.parquet", "--chunk-words", 12, "--texts", "out"
    )
    assert result.status == 0, result.err
    first, second, *_ = pq.read_table("c.parquet").to_pylist()
    assert first["text"] + second["text"] == NOTES and second["start"] == NOTES.index("## Work")
    assert second["resolved_text"] == "## Work\r\n\r\n*Marie Curie* studied `she`.\r\n"
    assert second["entities"] == ["Marie Curie"]
    assert Path("out/life/curie.md").read_bytes() == NOTES.replace("She", "Marie Curie").encode()
    assert Path("out/life/curie.txt").read_text() == REWRITTEN
    assert coref("predict", "out", "--show").out.startswith("# life/curie.md\n")


def test_an_id_is_never_a_path_and_no_text_replaces_another(coref):
    ids = ["../up", "/root", "a", "A", "a-2", "..", "x" * 300]
    coref("predict", write_rows([{"id": id, "text": id} for id in ids]), "--texts", "out")
    assert sorted(path.read_text() for path in Path("out").glob("*.txt")) == sorted(ids)
    assert sorted(path.name for path in Path().iterdir()) == ["out", "rows.jsonl"]


def test_annotated_documents_make_a_table_beside_their_own_format(coref):
    options = "--out", "p.conll", "--table", "t.parquet", "--replace-pronouns"
    assert coref("predict", SAMPLE / "dev.conll", *options).status == 0
    row = pq.read_table("t.parquet").to_pylist()[0]
    assert Path("p.conll").read_text().startswith("#begin") and row["genre"] in row["id"]
    assert (
        all(row["text"][e["start"] : e["end"]] == e["text"] for e in row["edits"]) and row["edits"]
    )


def test_an_out_that_looks_like_a_table_is_a_folder_and_says_so(coref):
    result = coref("predict", write_rows([{"text": CURIE}]), "--out", "x.parquet")
    assert result.status == 0 and Path("x.parquet").is_dir() and "--table x.parquet" in result.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--table t.xlsx", "end this name in .parquet"),
        ("--table rows.jsonl --overwrite", "is the input rows.jsonl"),
        ("--table t.csv --chunks t.csv", "must be different paths"),
        ("--texts .", "holds the input rows.jsonl"),
        ("--out - --show", "standard output"),
        ("--out - --min-confidence 1.5", "--min-confidence"),
        ("--out - --style bold", "--style"),
    ],
)
def test_a_wrong_output_is_refused_before_any_work(coref, options, message):
    result = coref("predict", write_rows([{"text": CURIE}]), *options.split())
    assert result.status == 2 and message in result.err
    assert [path.name for path in Path().iterdir()] == ["rows.jsonl"]


def test_a_table_is_resumed_and_lists_its_rejected_rows(coref, monkeypatch):
    command = "predict", write_rows([{"text": 5}, *[{"text": CURIE}] * 5]), "--table", "t.parquet"
    with monkeypatch.context() as broken:
        broken.setattr(Destinations, "deliver", lambda *_: 1 / 0)
        assert coref(*command).status == 1
    assert "begun with other settings" in coref(*command, "--resume", "--style", "annotate").err
    resumed = coref(*command, "--resume")
    assert resumed.status == 3 and "Resuming: 0 of 1" in resumed.err
    assert len(pq.read_table("t.parquet")) == 5
    assert json.loads(Path("t.parquet.rejected.jsonl").read_text())["line"] == 1


def test_the_transform_takes_the_same_options():
    options = {"markup": "markdown", "style": "annotate", "min_confidence": 0.5, "chunk_words": 12}

    def parts(row):
        return row["edits"][0]["replacement"], row["entities"][0]["type"], len(row["chunks"])

    with beam.Pipeline("FnApiRunner") as pipeline:
        rows = pipeline | beam.Create([NOTES]) | ResolveTexts(replace_pronouns=True, **options)
        assert_that(rows.resolved | beam.Map(parts), equal_to([("She [Marie Curie]", "person", 2)]))


@pytest.mark.parametrize("name", ["c.parquet", "c.jsonl", "c.csv"])
def test_chunks_carry_the_other_columns_of_their_rows(coref, name):
    row = {"id": 7, "body": CURIE, "title": "Lives", "year": 1903, "start": "soon", "copy": CURIE}
    coref("predict", write_rows([row]), "--text-column", "body", "--chunks", name)
    (found,) = read_rows(name)
    assert [name for name in found if name not in CHUNKS] == ["year", "input_start", "copy"]
    wanted = {
        "document": "7",
        "title": "Lives",
        "year": "1903",
        "start": "0",
        "input_start": "soon",
    }
    assert {name: str(found[name]) for name in wanted} == wanted


def test_mentions_are_the_same_in_any_format(coref):
    tables = []
    for name in "m.parquet", "m.jsonl", "m.csv":
        assert coref("predict", write_rows([{"text": CURIE}]), "--mentions", name).status == 0
        tables.append([(row["text"], int(row["start"])) for row in read_rows(name)])
    assert tables[0][0] == ("Marie Curie", 0) and tables[0] == tables[1] == tables[2]


def read_rows(name):
    if name.endswith(".parquet"):
        return pq.read_table(name).to_pylist()
    with open(name, newline="") as file:
        return list(csv.DictReader(file) if name.endswith(".csv") else map(json.loads, file))


@pytest.mark.parametrize(("more", "edits"), [("", 1), ("replace_pronouns: false", 0)])
def test_a_style_in_a_config_asks_for_rewriting_where_there_is_room(coref, tmp_path, more, edits):
    (text := tmp_path / "a.txt").write_text("Marie Curie moved to Paris. She studied physics.")
    (config := tmp_path / "own.yaml").write_text(f"style: annotate\n{more}")
    row = json.loads(coref("predict", text, "--config", config, "--out", "-").out)
    assert len(row.get("edits", [])) == edits
    assert coref("predict", text, "--config", config, "--show").status == 0


def test_a_folder_that_is_named_like_a_file_gets_a_warning(coref, tmp_path):
    (text := tmp_path / "a.txt").write_text("Ann left.")
    assert "is a folder" in coref("predict", text, "--out", tmp_path / "out.json").err


def test_compressed_parquet_is_not_called_damaged(coref, tmp_path):
    pq.write_table(pa.table({"text": ["Ann left."]}), plain := tmp_path / "rows.parquet")
    (packed := tmp_path / "rows.parquet.gz").write_bytes(gzip.compress(plain.read_bytes()))
    assert "must be decompressed" in coref("predict", packed, "--show").err
