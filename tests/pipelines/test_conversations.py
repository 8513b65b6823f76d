"""Rows as the turns of conversations."""

import csv
import html
import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from coref_lib.documents import limits
from coref_lib.resolver import Resolver
from coref_pipelines.io.inputs import finding
from tests.consolidation.talks import TURNS, as_lines, as_webvtt, turns_of
from tests.entities.judging import rows_of

BY_CALL = "--speaker-column", "who", "--group-by", "call"
OTHER = [("Tom Reed", "I met Anna."), ("Zoe", "Did you like her?"), ("Tom Reed", "I did.")]


def interleaved(calls):
    order = [call for call, turns in calls.items() for _ in turns]
    random.Random(0).shuffle(order)
    left = {call: iter(turns) for call, turns in calls.items()}
    turns = ((call, *next(left[call])) for call in order)
    return [
        {"id": n, "call": c, "who": who, "text": said} for n, (c, who, said) in enumerate(turns)
    ]


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def entities_of(rows, call):
    found = {}
    for row in (row for row in rows if row["call"] == call):
        for entity in row["entities"]:
            texts = [row["text"][m["start"] : m["end"]] for m in entity["mentions"]]
            found.setdefault((entity["entity"], entity["name"]), []).extend(texts)
    return [(name, texts) for (_, name), texts in sorted(found.items())]


def from_webvtt(turns):
    entities = Resolver.load().resolve(as_webvtt(turns)).entities
    return [(e.name, [html.unescape(m.text) for m in e.mentions]) for e in entities]


def predicted(coref, *arguments):
    done = coref("predict", *arguments, "--out", "-")
    assert done.status == 0, done.err
    return list(map(json.loads, done.out.splitlines()))


def test_results_return_to_their_own_rows(coref, tmp_path):
    rows = interleaved({1: TURNS, 2: OTHER})
    found = predicted(coref, write(tmp_path / "a.jsonl", rows), *BY_CALL, "--style", "annotate")
    assert [{name: row[name] for name in rows[0]} for row in found] == rows
    assert (entities_of(found, 1), entities_of(found, 2)) == (
        from_webvtt(TURNS),
        from_webvtt(OTHER),
    )
    (asked,) = (row for row in found if row["who"] == "Zoe")
    assert asked["resolved_text"] == "Did you [Tom Reed] like her [Anna]?"
    by_label, by_name = (edit["source"] for edit in asked["edits"])
    assert by_label is None
    assert found[int(by_name["row"])]["text"][by_name["start"] : by_name["end"]] == "Anna"


@pytest.mark.parametrize(
    "options",
    [
        ["--runner=DirectRunner"],
        pytest.param(
            ["--workers=2", "--direct_running_mode=multi_processing"], marks=pytest.mark.slow
        ),
    ],
)
def test_a_pipeline_over_many_files_gives_the_same(coref, tmp_path, monkeypatch, options):
    rows = interleaved({n: [TURNS, OTHER][n % 2] for n in range(12)})
    wanted = predicted(coref, write(tmp_path / "all.jsonl", rows), *BY_CALL)
    (folder := tmp_path / "parts").mkdir()
    for at in range(0, len(rows), 9):
        pq.write_table(pa.Table.from_pylist(rows[at : at + 9]), folder / f"{at:03}.parquet")
    monkeypatch.setattr(finding, "SMALLEST_SPLIT", 1)
    table, entities = tmp_path / "t.parquet", tmp_path / "e.jsonl"
    outputs = "--table", table, "--entities", entities, "--html", tmp_path / "p.html"
    assert predicted(coref, folder, *BY_CALL, *outputs, *options) == wanted
    assert pq.read_table(table).to_pylist() == wanted
    assert [*dict.fromkeys(row["document"] for row in rows_of(entities))] == [
        *dict.fromkeys(row["call"] for row in rows)
    ]


def test_without_a_group_a_file_is_one_conversation(coref, tmp_path):
    with (path := tmp_path / "call.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("Call", "WHO", "Text"), *((1, *turn) for turn in TURNS)])
    found = predicted(coref, path, "--speaker-column", "who")
    assert entities_of([row | {"call": 1} for row in found], 1) == from_webvtt(TURNS)


def test_rows_without_a_text_a_speaker_or_a_group_are_kept(coref, tmp_path):
    rows = [
        {"call": 1, "who": "Ann", "text": None},
        {"call": 1, "text": "Tom left. He was ill."},
        {"call": None, "who": "Bo", "text": "I think I saw him."},
    ]
    found = predicted(coref, write(tmp_path / "a.jsonl", rows), *BY_CALL, "--replace-pronouns")
    assert [[entity["name"] for entity in row["entities"]] for row in found] == [
        [],
        ["Tom"],
        ["Bo"],
    ]
    assert [row["resolved_text"] for row in found][::2] == [None, rows[2]["text"]]


def test_a_misspelt_column_is_named(coref, tmp_path):
    path = write(tmp_path / "a.jsonl", interleaved({1: TURNS}))
    done = coref("predict", path, "--group-by", "calls", "--out", "-")
    assert done.status == 2
    assert "a.jsonl:1: there is no column 'calls'" in done.err and "--group-by" in done.err


@pytest.mark.parametrize("options", [[], ["--runner=DirectRunner"]])
def test_a_conversation_that_fails_costs_only_its_own_rows(coref, tmp_path, monkeypatch, options):
    rows = interleaved({0: TURNS} | dict.fromkeys(range(1, 9), OTHER))
    monkeypatch.setattr(limits, "TEXT_CHARACTERS", 150)
    out = tmp_path / "out.jsonl"
    done = coref("predict", write(tmp_path / "a.jsonl", rows), *BY_CALL, "--out", out, *options)
    assert done.status == 3, done.err
    assert [row["id"] for row in rows_of(out)] == [row["id"] for row in rows if row["call"]]
    rejected = rows_of(tmp_path / "out.jsonl.rejected.jsonl")
    assert [r["line"] - 1 for r in rejected] == [row["id"] for row in rows if not row["call"]]


def test_ontogums_conversations_as_rows_and_as_webvtt(coref, corpora, tmp_path):
    keys = rows_of(corpora / "ontogum/dev-transcripts.jsonl")
    calls = {key["id"]: list(turns_of(key)) for key in keys}
    found = predicted(coref, write(tmp_path / "a.jsonl", interleaved(calls)), *BY_CALL)
    for call, turns in calls.items():
        assert entities_of(found, call) == from_webvtt(turns)


def test_results_by_row_are_scored_against_conversations_or_rows(coref, tmp_path):
    def muc(key, response="out.jsonl"):
        done = coref("score", tmp_path / key, tmp_path / response, "--json")
        assert done.status == 0 and not done.err, done.err
        return json.loads(done.out)["counts"]["muc"]

    rows = interleaved({1: TURNS, 2: OTHER})
    given = [{"n": r["id"], "call": r["call"], "who": r["who"], "body": r["text"]} for r in rows]
    predict = "predict", write(tmp_path / "a.jsonl", given), *BY_CALL
    for out in ("out.jsonl", "out", "out.conll"):
        columns = "--id-column", "n", "--text-column", "body"
        assert coref(*predict, *columns, "--out", tmp_path / out).status == 0
    transcripts = [{"id": 1, "text": as_lines(TURNS)}, {"id": 2, "text": as_lines(OTHER)}]
    for key in transcripts:
        entities = Resolver.load().resolve(key["text"]).entities
        key["clusters"] = [
            [(mention.start, mention.end) for mention in entity.mentions] for entity in entities
        ]
    write(tmp_path / "key.jsonl", transcripts)
    links = sum(len(chain) - 1 for key in transcripts for chain in key["clusters"])
    for key in ("key.jsonl", "out.jsonl"):
        assert muc(key) == muc(key, "out") == [links] * 4
    by_columns = coref("score", tmp_path / "out.conll", tmp_path / "out.jsonl", "--json")
    assert json.loads(by_columns.out)["conll_f1"] == 1
    for row in rows:
        row["clusters"] = []
    (last,) = (row for row in rows if row["text"].startswith("I'm meeting"))
    last["clusters"] = [[[0, 1], [28, 29]]]
    write(tmp_path / "rows.jsonl", rows)
    assert muc("rows.jsonl")[:2] == [1, 1]
    report = coref("analyze", tmp_path / "key.jsonl", tmp_path / "out", "--out", tmp_path / "r")
    assert report.status == 0, report.err
