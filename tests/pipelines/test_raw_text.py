import datetime
import json
import subprocess
import sys

import apache_beam as beam
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from apache_beam.testing.util import assert_that, equal_to

from coref_lib.syntax import parser, spacy_parser
from coref_lib.syntax import parser as parsers
from coref_pipelines.io.inputs import finding
from coref_pipelines.text_transforms import ResolveTexts
from tests.corpora import FIXTURES, SAMPLE, read

CURIE = "Marie Curie moved to Paris in 1891.\r\n\r\nShe studied physics, and her work won prizes."


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n")[:-1]]


def test_text_files_keep_their_names_and_every_character(coref, tmp_path):
    (tmp_path / "in/v1.2").mkdir(parents=True)
    (tmp_path / "in/v1.2/a.b.txt").write_bytes(CURIE.encode("utf-16"))
    (tmp_path / "in/empty.txt").write_text("")
    (tmp_path / "in/heading.txt").write_text("# Hello")
    out = "--out", tmp_path / "o.jsonl", "--mentions", tmp_path / "m.parquet"
    result = coref("predict", tmp_path / "in", *out, "--replace-pronouns", "--show")
    assert (result.status, "warning" in result.err) == (0, False), result.err
    empty, heading, curie = lines(tmp_path / "o.jsonl")
    assert (empty["id"], empty["entities"], heading["text"]) == ("empty", [], "# Hello")
    assert (curie["id"], curie["text"]) == ("v1.2/a.b", CURIE)
    named = {"start": 0, "end": 11, "text": "Marie Curie", "confidence": 1}
    assert curie["entities"][0]["representative"] == named
    assert curie["resolved_text"].endswith("Curie studied physics, and her work won prizes.")
    assert "[She]#1 studied" in result.out
    rows = pq.read_table(tmp_path / "m.parquet").to_pylist()
    assert [CURIE[row["start"] : row["end"]] for row in rows] == ["Marie Curie", "She", "her"]


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_warehouse_rows_are_carried_through(coref, tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(finding, "SMALLEST_SPLIT", 1000)
    day = datetime.date(2020, 1, 2)
    bodies = [CURIE, None, "", *["Hi."] * 20]
    rows = [
        {"key": 2**60 + n, "body": body, "tokens": 3, "on": day, "tags": ["a"]}
        for n, body in enumerate(bodies)
    ]
    path = tmp_path / f"rows.{suffix}"
    if suffix == "parquet":
        pq.write_table(pa.Table.from_pylist(rows), path, row_group_size=10)
    else:
        path.write_text("".join(json.dumps(row, default=str) + "\n" for row in rows))
    refused = coref("predict", path, "--out", tmp_path / "o.jsonl")
    assert refused.status == 2 and "'body'" in refused.err and "--text-column" in refused.err
    names = "--id-column", "key", "--text-column", "body"
    assert coref("predict", path, *names, "--out", tmp_path / "o.jsonl").status == 0
    found = lines(tmp_path / "o.jsonl")
    assert [(row["id"], row["text"]) for row in found] == [(r["key"], r["body"]) for r in rows]
    assert [len(row["entities"]) for row in found[:3]] == [1, 0, 0]
    assert (found[0]["on"], found[0]["tags"], found[0]["input_tokens"]) == (str(day), ["a"], 3)


def test_nanoseconds_and_a_column_named_clusters_are_carried(coref, tmp_path):
    times = pa.array([[1_000_001_001]], pa.list_(pa.timestamp("ns")))
    pq.write_table(pa.table({"text": ["Hi."], "at": times}), tmp_path / "a.parquet")
    (tmp_path / "b.jsonl").write_text('{"text": "Hi.", "clusters": ["sport"]}')
    coref("predict", tmp_path / "a.parquet", tmp_path / "b.jsonl", "--out", tmp_path / "o.jsonl")
    a, b = lines(tmp_path / "o.jsonl")
    assert (a["at"], b["input_clusters"]) == (["1970-01-01T00:00:01.000001"], ["sport"])


def test_the_bundled_model_has_names_and_a_file_wins(coref, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text(CURIE)
    assert "[She]#1" in coref("predict", "a.txt", "--show", "--model", "fast").out
    (tmp_path / "fast").write_text("no model")
    assert "not a coref model" in coref("predict", "a.txt", "--show", "--model", "fast").err


def test_singletons_come_on_request(coref, tmp_path):
    (tmp_path / "a.txt").write_text("A dog saw a cat.")
    shown = coref("predict", tmp_path / "a.txt", "--show", "--with-singletons").out
    assert "[A dog]#1 saw [a cat]#2." in shown


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_terminal_gets_line_ends_and_no_other_control_character(coref, tmp_path, end):
    (tmp_path / "a.txt").write_bytes(f"Stop.{end}Go \x1b on.".encode())
    assert coref("predict", tmp_path / "a.txt", "--show").out == "# a\nStop.\nGo \ufffd on.\n\n"


def test_a_bad_row_is_rejected_and_a_foreign_one_draws_a_warning(coref, tmp_path):
    texts = [CURIE, 5, "Собака бежала по саду.", "a", "b", "c"]
    path = tmp_path / "rows.jsonl"
    path.write_text("".join(json.dumps({"id": n, "text": t}) + "\n" for n, t in enumerate(texts)))
    result = coref("predict", path, "--out", tmp_path / "o.jsonl")
    assert result.status == 3 and len(lines(tmp_path / "o.jsonl")) == 5
    assert "rows.jsonl:2: 'text' should be a string" in result.err
    assert "'2' does not look like English" in result.err


def test_prepared_text_gives_the_same_result(coref, tmp_path):
    (tmp_path / "a.txt").write_bytes(CURIE.encode())
    coref("prepare", tmp_path / "a.txt", "--out", tmp_path / "prepared")
    for name in ("a.txt", "prepared"):
        assert coref("predict", tmp_path / name, "--out", tmp_path / f"{name}.jsonl").status == 0
    assert lines(tmp_path / "a.txt.jsonl") == lines(tmp_path / "prepared.jsonl")


def test_litbank_keeps_its_words(coref, corpora, tmp_path):
    book = min((corpora / "litbank").glob("*.conll"))
    assert coref("predict", book, "--out", tmp_path / "o.conll").status == 0
    (before,), (after,) = read(book), read(tmp_path / "o.conll")
    assert after.document == before.document
    assert after.coreference.chains not in ([], before.coreference.chains)


def test_a_model_warns_of_syntax_that_it_never_saw(coref, model, tmp_path):
    result = coref("predict", SAMPLE / "dev.conllu", "--model", model, "--show")
    assert "trained on constituent trees, and will do worse on given dependencies" in result.err
    assert "warning" not in coref("predict", SAMPLE / "dev.conllu", "--show").err


def test_gold_spans_do_not_decide_the_words(coref, tmp_path):
    text = "Ada's bicycle isn't new. She likes it."
    rows = [{"text": text}, {"text": text, "clusters": [[[0, 3], [25, 28]], [[6, 8], [35, 37]]]}]
    (tmp_path / "a.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    coref("predict", tmp_path / "a.jsonl", "--out", tmp_path / "o.jsonl")
    plain, annotated = lines(tmp_path / "o.jsonl")
    assert plain["sentences"][0] == ["Ada", "'s", "bicycle", "is", "n't", "new", "."]
    assert [plain[n] for n in ("sentences", "entities")] == [
        annotated[n] for n in ("sentences", "entities")
    ]
    coref("prepare", tmp_path / "a.jsonl", "--out", tmp_path / "prepared")
    _, record = read(tmp_path / "prepared")
    gold = [list(map(record.document.text, chain)) for chain in record.coreference.chains]
    assert gold == [["Ada", "She"], ["bicycle", "it"]]


@pytest.mark.parametrize(
    "options, parser",
    [
        ([], "builtin "),
        (["--parser", "en_core_web_md"], "en_core_web_md "),
        (["--parser", "spacy"], "en_core_web_"),
    ],
)
def test_spacy_is_not_picked_for_being_installed(coref, spacy, tmp_path, options, parser):
    (tmp_path / "a.txt").write_text(CURIE)
    assert coref("prepare", tmp_path / "a.txt", "--out", tmp_path / "out", *options).status == 0
    assert read(tmp_path / "out")[0].document.parser.startswith(parser)


def test_a_model_that_knows_only_spacys_parses_asks_for_spacy(coref, tmp_path, monkeypatch):
    monkeypatch.setattr(spacy_parser, "find_spec", lambda name: None)
    monkeypatch.setattr(parsers, "_spacy_parser", parsers._spacy_parser.__wrapped__)
    (tmp_path / "a.txt").write_text(CURIE)
    command = (
        "predict",
        tmp_path / "a.txt",
        "--show",
        "--model",
        FIXTURES / "version-1/bundled.coref",
    )
    refused, built_in = coref(*command), coref(*command, "--parser", "builtin")
    assert refused.status == 2 and "--parser builtin" in refused.err
    assert "[She]#1" in built_in.out and "will do worse on the parses of" in built_in.err


def test_a_document_that_the_parser_fails_on_is_set_aside_alone(coref, tmp_path, monkeypatch):
    parse = parser.parse
    monkeypatch.setattr(parser, "parse", lambda d, *a: 1 / 0 if d.id == "2" else parse(d, *a))
    rows = (json.dumps({"id": n, "text": CURIE}) + "\n" for n in range(6))
    (tmp_path / "a.jsonl").write_text("".join(rows))
    assert coref("predict", tmp_path / "a.jsonl", "--out", tmp_path / "o.jsonl").status == 3
    assert [row["id"] for row in lines(tmp_path / "o.jsonl")] == [0, 1, 3, 4, 5]


@pytest.mark.slow
def test_fast_keeps_its_accuracy(coref, corpora, tmp_path):
    for name, least in ("dev-text.jsonl", 60.4), ("dev.conll", 64.3), ("dev.conllu", 65.0):
        key, out = corpora / "ontogum" / name, tmp_path / name
        assert coref("predict", key, "--model", "fast", "--out", out).status == 0
        assert 100 * json.loads(coref("score", key, out, "--json").out)["conll_f1"] >= least


def test_a_row_that_the_transform_cannot_use_is_rejected_with_its_cause():
    with beam.Pipeline("FnApiRunner") as pipeline:
        rows = pipeline | beam.Create([{"body": 5}]) | ResolveTexts(text_column="body")
        causes = rows.rejected | beam.Map(lambda row: row["cause"].partition(" or ")[0])
        assert_that(causes, equal_to(["'body' should be a string"]))


def test_a_short_text_is_resolved_without_beam_or_scipy():
    code = "import sys; from coref_pipelines.cli.main import execute\n"
    code += "assert execute(sys.argv[1:]) == 0\n"
    command = "predict", SAMPLE / "paragraph.txt", "--show"
    subprocess.run([sys.executable, "-c", code, *command], check=True)  # compiling imports more
    code += "assert not {'apache_beam', 'scipy.linalg'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code, *command], check=True)


def test_one_long_text_starts_no_workers(tmp_path):
    (path := tmp_path / "novel.txt").write_text("Anne came in, and she sat down.\n\n" * 10_000)
    code = "import sys; from coref_pipelines.cli.main import execute\n"
    code += "assert execute(sys.argv[1:]) == 0 and 'apache_beam' not in sys.modules"
    subprocess.run(
        [sys.executable, "-c", code, "predict", path, "--out", tmp_path / "o"], check=True
    )
