"""Under default settings a file is read rightly, or a message says why it was not."""

import csv
import json
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from coref_pipelines.io.files import decoding, storage
from coref_pipelines.io.inputs import finding

STORY = "Zoë Faure runs the café. She opens it at six."


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(files):
    for name, content in files.items():
        storage.write(name, content if isinstance(content, bytes) else content.encode())


def results(coref, *arguments, status=0):
    done = coref("predict", *arguments, "--out", "-")
    assert done.status == status, done.err
    return [json.loads(line) for line in done.out.splitlines()]


def words(result):
    return " ".join(word for sentence in result["sentences"] for word in sentence)


@pytest.mark.parametrize(
    ("name", "opening"),
    [
        ("a.txt", "BZh91 is how it began. "),
        ("a.txt", "PAR1 is a code. "),
        ("a.text", '{"id": 1, "text": "x"}\n'),
        ("a.rst", "id,text\n"),
        ("a.adoc", "<!doctype html>\n"),
        ("a.md", "#begin document (a); part 000\n\n"),
    ],
)
def test_content_never_overrules_an_ending(coref, name, opening):
    save({name: opening + STORY})
    assert [result["text"] for result in results(coref, name)] == [opening + STORY]


@pytest.mark.parametrize(
    ("name", "flags", "is_markdown"),
    [
        *((f"a.{ending}", (), True) for ending in ("mdx", "qmd", "Rmd")),
        ("a.md", ("--markup", "plain"), False),
        ("a.html", ("--markup", "markdown"), True),
        ("a.unknown", ("--markup", "markdown"), True),
    ],
)
def test_markup_is_by_the_flag_or_else_by_the_ending(coref, name, flags, is_markdown):
    save({name: f"Type `sudo` first. {STORY}"})
    assert ("sudo" not in words(results(coref, name, *flags)[0])) == is_markdown


def test_markup_holds_for_a_row_with_chains(coref):
    text = "Ann: Did you call?\nBob: I did.\nAnn: I thank you.\nBob: Not at all."
    save({"a.jsonl": json.dumps({"text": text, "clusters": []})})
    assert "Ann" not in words(results(coref, "a.jsonl")[0])
    assert "Ann" in words(results(coref, "a.jsonl", "--markup", "plain")[0])


@pytest.mark.parametrize("encoding", ["windows-1252", "mac-roman", "utf-16-le"])
@pytest.mark.parametrize(
    "files",
    [
        {"in/a.txt": STORY},
        {"in/a.csv": f"id,text\né,{STORY}\n"},
        {"in/a.jsonl": json.dumps({"id": "é", "text": STORY}, ensure_ascii=False)},
    ],
    ids=["txt", "csv", "jsonl"],
)
def test_an_encoding_is_named_and_never_guessed(coref, files, encoding):
    save(files)
    wanted = results(coref, "in")
    save({name: text.encode(encoding) for name, text in files.items()})
    refused = coref("predict", "in", "--show")
    assert refused.status == 2 and "--encoding" in refused.err
    assert results(coref, "in", "--encoding", encoding) == wanted
    save({name: text.encode("utf-8-sig") for name, text in files.items()})
    assert results(coref, "in", "--encoding", encoding) == wanted


def test_a_key_in_another_encoding_is_scored_against_our_own_folder(coref):
    key = {"id": "é", "text": STORY, "clusters": [[[0, 9], [25, 28]]]}
    save({"key.jsonl": json.dumps(key, ensure_ascii=False).encode("cp1252")})
    assert coref("predict", "key.jsonl", "--out", "out", "--encoding", "cp1252").status == 0
    done = coref("score", "key.jsonl", "out", "--json", "--encoding", "cp1252")
    assert json.loads(done.out)["metrics"]["muc"]["recall"] == 1
    assert "name of an encoding" in coref("score", "key.jsonl", "out", "--encoding", "hex").err


def test_a_page_is_read_as_it_declares_and_so_is_our_copy(coref):
    save({"in/a.html": f'<meta charset="iso-8859-1"><p>{STORY} €'.encode("cp1252")})
    assert coref("predict", "in", "--texts", "out").status == 0
    assert Path("out/a.html").read_bytes().startswith(b"\xef\xbb\xbf")
    for folder in ("in", "out"):
        assert results(coref, folder)[0]["text"].endswith("six. €")


def test_excel_can_tell_that_our_csv_is_utf8(coref):
    save({"a.txt": STORY})
    assert coref("predict", "a.txt", "--table", "t.csv").status == 0
    assert Path("t.csv").read_bytes().startswith(b'\xef\xbb\xbf"id"')
    assert results(coref, "t.csv")[0]["text"] == STORY


def test_documents_that_we_cannot_read_are_rejected_and_other_files_are_counted(coref):
    unread = {f"in/{name}": b"\0" for name in ("a.pdf", "b.odt", "c.DOC")}
    others = {"in/_category_.json": '{"label": "x"}', "in/a.png": b"\0", "in/a.py": "text = 1"}
    save(unread | others | {"in/d.md": STORY})
    done = coref("predict", "in", "--out", "out.jsonl")
    assert done.status == 3 and "3 documents rejected; 3 files passed over" in done.out
    listed = Path("out.jsonl.rejected.jsonl").read_text().splitlines()
    assert [json.loads(line)["path"] for line in listed] == [*unread]


@pytest.mark.parametrize(
    ("flag", "name"),
    [
        *(("--texts", "done"), ("--html", "page.html"), ("--out", "o.jsonl"), ("--out", "o")),
        *(("--chunks", f"c.{ending}") for ending in ("jsonl", "csv", "tsv.gz", "parquet")),
        *(("--table", f"t.{ending}") for ending in ("jsonl", "csv", "parquet")),
    ],
)
def test_our_own_output_is_not_input_unless_it_is_named(coref, flag, name):
    save({"in/a.md": STORY})
    for again in ((), ("--overwrite",)):
        assert coref("predict", "in", flag, f"in/{name}", *again).status == 0
        for asked in ("in", "in/**/*.md"):
            assert [result["id"] for result in results(coref, asked)] == ["a"]
    assert len(results(coref, f"in/{name}")) == 1


def test_spans_with_the_other_kind_of_end_get_a_message(coref):
    sentences = [["Ida", "Lund", "sang", "."], ["She", "bowed", "."]]
    lines = {
        "exclude": {"sentences": sentences, "clusters": [[[0, 2], [4, 5]]]},
        "include": {"text": "Ida Lund sang. She bowed.", "clusters": [[[0, 7], [15, 17]]]},
    }
    for verb, line in lines.items():
        save({"a.jsonl": json.dumps(line)})
        refused = coref("convert", "a.jsonl", "--out", "-")
        assert refused.status == 2 and f"seem to {verb} their ends" in refused.err


def test_a_tsv_without_quoting_has_a_document_on_each_line(coref):
    texts = ['"Go, she said.', "Rain fell.", 'It was 6" deep"', '"Well," he said.']
    save({"a.tsv": "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts))})
    assert [result["text"] for result in results(coref, "a.tsv")] == texts
    with open("b.tsv", "w", newline="") as file:
        csv.writer(file, "excel-tab").writerows([["id", "text"], [1, 'One "a".\nTwo.']])
    assert [result["text"] for result in results(coref, "b.tsv")] == ['One "a".\nTwo.']


@pytest.mark.parametrize("top", ["n,kind,body\n", ""])
def test_a_row_of_data_is_no_header(coref, top):
    save({"a.csv": f"{top}1,text,Ann came in late.\n2,image,Bob went out.\n"})
    assert coref("predict", "a.csv", "--show").status == 2


@pytest.mark.parametrize(
    ("times", "options", "as_json"),
    [
        (
            pa.array([datetime(1, 1, 1), datetime(9999, 12, 31)]),
            {"use_deprecated_int96_timestamps": True},
            "9999-12-31T00:00:00",
        ),
        (
            pa.array([1, 1001], pa.timestamp("ns")),
            {"use_deprecated_int96_timestamps": True},
            "1970-01-01T00:00:00.000001",
        ),
        (pa.array([0, 2**63 - 1], pa.timestamp("us")), {}, "infinity"),
        (pa.array([0, 1 - 2**31], pa.date32()), {}, "-infinity"),
        (pa.array([[], [2**63 - 1]], pa.list_(pa.timestamp("us"))), {}, ["infinity"]),
    ],
)
def test_times_are_kept(coref, times, options, as_json):
    table = pa.table({"text": [STORY] * 2, "until": times})
    pq.write_table(table, "a.parquet", store_schema=False, **options)
    assert results(coref, "a.parquet", "--table", "t.parquet")[1]["until"] == as_json
    assert pq.read_table("t.parquet")["until"].combine_chunks().equals(times)


def test_numbering_lines_reads_a_file_a_few_times_however_many_pieces_it_has(coref, monkeypatch):
    rows = [{"text": 5 if n % 10 == 9 else "", "pad": "x" * 2000} for n in range(1000)]
    save({"a.jsonl": (content := "".join(f"{json.dumps(row)}\n" for row in rows))})
    sizes, blocks = [], decoding.blocks

    def counting(*arguments, **options):
        for block in blocks(*arguments, **options):
            sizes.append(len(block))
            yield block

    monkeypatch.setattr(decoding, "blocks", counting)
    monkeypatch.setattr("coref_lib.formats.decoding.BLOCK", 1 << 10)
    monkeypatch.setattr(finding, "LARGEST_SPLIT", 16 << 15)
    done = coref("predict", "a.jsonl", "--out", "o.jsonl", "--workers", "1")
    assert done.status == 3 and len(finding.find_inputs(["a.jsonl"], finding.Columns()).splits) > 50
    listed = Path("o.jsonl.rejected.jsonl").read_text().splitlines()
    assert [json.loads(line)["line"] for line in listed] == [*range(10, 1001, 10)]
    assert sum(sizes) < 12 * len(content)  # from the top each time, it is over 60
