"""The files that people have, through `predict`."""

import bz2
import gzip
import io
import json
import lzma
import sys

import pyarrow as pa
import pytest

from coref_pipelines.io.inputs import finding
from tests.corpora import SAMPLE, read

CURIE = "Marie Curie moved to Paris; it was 1891. She studied physics, too."
ROWS = [{"id": "007", "text": CURIE}, {"id": "b", "text": 'Two\n"lines"'}]
CSV = f'id,text\n007,"{CURIE}"\nb,"Two\n""lines"""\n'
PAGE = "<!DOCTYPE html><p>Marie Curie left. <b>She</b> ran <code>she</code>.</p>"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def predict(coref, tmp_path, monkeypatch):
    def run(name, content, *options, status=0):
        data = content if isinstance(content, bytes) else content.encode()
        if name == "-":
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        else:
            (tmp_path / name).write_bytes(data)
        result = coref("predict", name, "--out", "-", *options)
        assert result.status == status, result.err
        return [json.loads(line) for line in result.out.splitlines()], result.err

    return run


def zstd(data):
    return pa.compress(data, "zstd", asbytes=True)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("A.CSV", "\ufeff" + CSV.replace("id,text", " ID , Text ").replace('"\nb', '"\r\n,\r\nb')),
        ("a.csv", "sep=;\nMy text, 2024;\n\n" + CSV.replace("id,", "id;").replace(',"', ';"')),
        ("a.csv", CSV.replace("text\n", "text,,\r").replace('"\nb', '",,\rb')),
        ("a.tsv", CSV.replace("id,", "id\t").replace(',"', '\t"').encode("utf-16")),
        ("a.csv.gz", gzip.compress(CSV.encode())),
        ("a.csv.bz2", bz2.compress(CSV.encode())),
        ("a.json", json.dumps(ROWS, indent=2)),
        ("a.json", json.dumps({"data": ROWS, "next": None})),
        ("a.json.xz", lzma.compress(json.dumps(ROWS).encode())),
        ("a.jsonl.zst", zstd("\n".join(map(json.dumps, ROWS)).encode())),
        ("-", CSV),
        ("-", json.dumps(ROWS)),
        ("-", gzip.compress("\n".join(map(json.dumps, ROWS)).encode())),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_rows_are_the_same_however_they_were_saved(predict, name, content):
    rows, _ = predict(name, content)
    assert [{"id": row["id"], "text": row["text"]} for row in rows] == ROWS
    assert [len(row["entities"]) for row in rows] == [1, 0]


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", "text\nOne, two\n", ["One, two"]),
        ("a.tsv", 'id\ttext\n1\t"Go," he said\n', ['"Go," he said']),
        ("a.json", '["One", "Two"]', ["One", "Two"]),
        ("a.json", '{\n  "text": "One"\n}', ["One"]),
        ("a.txt.xz", lzma.compress(b"One"), ["One"]),
        ("-", "Read the book, text, and notes.\n", ["Read the book, text, and notes.\n"]),
        ("-", '["Go"] he said', ['["Go"] he said']),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_odd_but_ordinary_files(predict, name, content, texts):
    assert [row["text"] for row in predict(name, content)[0]] == texts


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (b"x,One, two\n", "a.csv:12: the row has 3 cells and the header 2"),
        (b"Total\n", "a.csv:12: the row has 1 cell and the header 2"),
        (b"x,caf\xe9\n", "a.csv:12: byte 0xe9 is not UTF-8"),
        (b'x,"One" two\n', "a.csv:12: the row's quotation marks do not pair up"),
        (b'x,"One\n', "a.csv:12: the row's quotation marks do not pair up by line 13"),
    ],
)
def test_a_bad_row_costs_only_itself(predict, row, message):
    rows, err = predict("a.csv", b"id,text\n" + b'1,"Hi\nthere"\n' * 5 + row + b"2,Bye\n", status=3)
    assert len(rows) == 6 and message in err


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "key;body\n1;Hi", "a.csv: there is no column 'text'; name one of 'key', 'body'"),
        ("a.json", '[{"body": "Hi"}]', "a.json: there is no column 'text'; name one of 'body'"),
        ("a.json", '[{"text": "Hi"},\n oops]', "a.json:2: this is not valid JSON"),
        ("-", b"caf\xe9", "error: -:1: byte 0xe9"),
    ],
)
def test_an_unusable_file_is_named_with_the_cause(predict, name, content, message):
    assert message in predict(name, content, status=2)[1]


def test_rows_between_open_quotation_marks_are_kept(predict):
    lines = [f'{n},"Open' if n in (3, 9) else f"{n},Hello" for n in range(2, 20)]
    rows, err = predict("a.csv", "\n".join(["id,text", *lines]), status=3)
    assert {*range(2, 20)} - {int(row["id"]) for row in rows} == {3, 9}
    assert "a.csv:3:" in err and "a.csv:9:" in err and "2 of 18" in err


def test_a_table_without_texts_in_a_folder_is_passed_over(coref, tmp_path):
    for name, content in {"a.md": "Hi", "b.csv": "x,y\n1,2", "c.json": '[{"x": 1}]'}.items():
        (tmp_path / name).write_text(content)
    result = coref("predict", ".", "--show")
    assert result.status == 0 and result.err.count("passed over") == 2


@pytest.mark.parametrize("name", ["a.csv", "a.json"])
def test_a_large_table_is_read_in_pieces(tmp_path, monkeypatch, name):
    monkeypatch.setattr(finding, "SMALLEST_SPLIT", 1000)
    texts = [f"Row\n{number}, é" for number in range(300)]
    content = json.dumps(texts) if "json" in name else "text\n" + "".join(f'"{t}"\n' for t in texts)
    (tmp_path / name).write_text(content, encoding="utf-8")
    assert len(finding.find_inputs([name], finding.Columns()).splits) > 5
    found = [(record.document.id, record.document.raw_text) for record in read(name, columns=True)]
    assert found == [("a" + f"-{n}" * (n > 1), text) for n, text in enumerate(texts, 1)]


@pytest.mark.parametrize(
    "column",
    [{"sentences": 2}, {"sentences": ["A b.", "C."]}, {"tokens": [101, 7]}, {"tokens": ["sport"]}],
)
def test_an_unrelated_column_of_sentences_or_tokens_is_carried(predict, column):
    (row,), _ = predict("a.jsonl", json.dumps({"text": CURIE} | column))
    assert row["entities"][0]["name"] == "Marie Curie"
    assert {name: row[f"input_{name}"] for name in column} == column


def test_words_that_spell_the_text_are_kept(predict):
    (row,), _ = predict("a.jsonl", json.dumps({"text": "Go on.", "tokens": ["Go", "o", "n."]}))
    assert row["sentences"] == [["Go", "o", "n."]]


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.HTM", PAGE, ()),
        ("-", PAGE, ()),
        ("a.jsonl", json.dumps({"text": PAGE}), ("--markup", "html")),
    ],
)
def test_offsets_count_in_the_page_as_given(predict, name, content, options):
    (row,), _ = predict(name, content, "--replace-pronouns", *options)
    assert row["text"] == PAGE and row["resolved_text"] == PAGE.replace("She", "Marie Curie")
    assert [PAGE[m["start"] : m["end"]] for m in row["entities"][0]["mentions"]] == [
        "Marie Curie",
        "She",
    ]


def test_prepared_markup_gives_the_same_result(coref, predict):
    rows, _ = predict("a.html", PAGE, "--replace-pronouns")
    assert coref("prepare", "a.html", "--out", "prepared").status == 0
    assert [
        json.loads(coref("predict", "prepared", "--out", "-", "--replace-pronouns").out)
    ] == rows


def test_annotated_documents_come_through_standard_input(predict):
    rows, _ = predict("-", (SAMPLE / "dev.conll").read_bytes())
    assert [row["doc_key"] for row in rows] == [r.document.id for r in read(SAMPLE / "dev.conll")]
