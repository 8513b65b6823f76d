"""Our CoNLL-U, judged by the validator of Universal Dependencies and read by Udapi."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from udapi.core.document import Document

from coref_lib.entities.resolution import Resolution
from coref_lib.formats.output.conllu_joining import OneFile
from coref_lib.formats.output.rendering import render
from coref_pipelines.io.inputs import finding
from tests.corpora import SAMPLE, read
from tests.formats.test_properties import records

UDVALIDATE = Path(sys.executable).with_name("udvalidate")
TEXTS = (
    "Nothing happened.",
    "Ada Lee (a poet) said: “I’m done.” She left 😀.",
    None,
    "Tom met his cat.",
)


@pytest.fixture(autouse=True)
def small_shards(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(finding, "SMALLEST_SPLIT", 9000)
    rows = ({"id": f"a/b {n}", "text": text} for n, text in enumerate(TEXTS))
    Path("rows.jsonl").write_text("\n".join(map(json.dumps, rows)))


def assert_valid(path):
    command = UDVALIDATE, "--lang", "en", "--level", "2", "--coref", path
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[:2000]


def assert_udapi_reads_the_same(path):
    theirs = [[[word.form for word in m.words] for m in e.mentions] for e in entities_in(path)]
    ours = [
        [record.document.words[span.start : span.end] for span in chain]
        for record in read(path)
        for chain in record.coreference.chains
    ]
    assert ours and sorted(map(sorted, theirs)) == sorted(map(sorted, ours))


def entities_in(path):
    document = Document()
    document.from_conllu_string(Path(path).read_text())
    return document.coref_entities


def declared(path):
    return {*re.findall(r"global.Entity = (.*)", Path(path).read_text())}


@pytest.mark.parametrize("command", ["convert", "predict"])
@pytest.mark.parametrize("syntax", ["trees", "none"])
def test_what_we_compose_is_valid(coref, command, syntax):
    source = SAMPLE / "train.conll"
    if syntax == "none":
        coref("convert", source, "--out", source := "words.jsonl")
    assert coref(command, source, "--out", "out.conllu").status == 0
    assert_valid("out.conllu")
    assert_udapi_reads_the_same("out.conllu")


@pytest.mark.parametrize("parser", ["builtin", "spacy"])
def test_so_is_the_parse_of_raw_text(coref, request, parser):
    if parser == "spacy":
        request.getfixturevalue("spacy")
    result = coref("predict", "rows.jsonl", "--parser", parser, "--out", "out.conllu")
    assert result.status == 0 and "documents without words" in result.err
    assert_valid("out.conllu")
    assert f"# text = {TEXTS[3]}\n" in Path("out.conllu").read_text()
    assert declared("out.conllu") == {"eid-etype-head-other"}


def test_and_each_shard_of_a_folder(coref, monkeypatch):
    monkeypatch.setattr(finding, "SMALLEST_SPLIT", 40_000)
    coref("convert", SAMPLE / "train.conll", "--out", "out", "--format", "conllu")
    shards = list(Path("out/documents").iterdir())
    assert 1 < len(shards) < 12
    for shard in shards:
        assert_valid(shard)


def test_and_any_words_and_chains():
    texts = []

    @given(records(), st.booleans())
    def collect(record, new_chains):
        text = render(Resolution(record), "conllu", new_chains)[0]
        texts.append(text.replace("sent_id = ", f"sent_id = {len(texts)}"))

    collect()
    Path("out.conllu").write_text(OneFile().next_part("".join(texts)))
    assert_valid("out.conllu")


def test_trees_that_only_fill_the_columns_are_not_taken_for_syntax(coref):
    coref("convert", SAMPLE / "dev.conll", "--out", "words.jsonl")
    coref("convert", "words.jsonl", "--out", "words.conllu")
    for name in ("jsonl", "conllu"):
        coref("predict", f"words.{name}", "--out", f"p.{name}")
    found = [[r.coreference.chains for r in read(f"p.{name}")] for name in ("jsonl", "conllu")]
    assert found[0] == found[1] and all(found[0])


@pytest.mark.parametrize(("field", "prefix"), [("eid", "e"), ("eid", "c"), ("GRP", "")])
@pytest.mark.parametrize("declarations", [1, 99])
def test_predict_keeps_the_style_of_ids_and_adds_no_error(coref, field, prefix, declarations):
    coref("convert", SAMPLE / "train.conll", "--out", "a.conllu")
    nothing = (
        "# newdoc id = z\n# sent_id = z\n# text = Oh\n1\tOh\t_\tINTJ\tUH\t_\t0\troot\t_\t_\n\n"
    )
    text = re.sub(r"(?<=[=()])e(?=\d)", prefix, Path("a.conllu").read_text()) + nothing
    line = "# global.Entity = eid-etype-head-other\n"
    text = text.replace(line, f"# global.Entity = {field}-etype-head\n", declarations)
    Path("a.conllu").write_text(text.replace(line, ""))
    assert coref("predict", "a.conllu", "--out", "p.conllu").status == 0
    assert declared("p.conllu") == {f"{field}-etype-head-other"}
    assert {*re.findall(r"\(([a-z]*)\d+--", Path("p.conllu").read_text())} == {prefix}
    assert_udapi_reads_the_same("p.conllu")
    for path in ("a.conllu", "p.conllu") * (field == "eid"):
        assert_valid(path)


def test_files_that_are_merged_keep_their_entities_apart(coref):
    for name in ("train", "dev"):
        coref("convert", SAMPLE / f"{name}.conll", "--out", f"{name}.conllu")
    bridged = Path("dev.conllu").read_text().replace("Entity=(e2-", "Bridge=e1<e2|Entity=(e2-", 1)
    Path("dev.conllu").write_text(bridged)
    coref("convert", "dev.conllu", "--out", "same.conllu")
    coref("convert", "train.conllu", "dev.conllu", "--out", "both.conllu")
    assert Path("same.conllu").read_text() == bridged
    before = len(entities_in("train.conllu"))
    assert f"Bridge=e{before + 1}<e{before + 2}|" in Path("both.conllu").read_text()
    assert_valid("both.conllu")
    mixed = coref("convert", "train.conllu", SAMPLE / "dev.conllu", "--out", "mixed.conllu")
    assert "declare both eid-etype-head-other and eid" in mixed.err


def test_names_that_give_one_sentence_id_are_pointed_out(coref):
    assert "sent_id" not in coref("predict", "rows.jsonl", "--out", "a.conllu").err
    Path("more.jsonl").write_text('{"id": "a_b_0", "text": "Hello."}')
    result = coref("predict", "rows.jsonl", "more.jsonl", "--out", "b.conllu")
    assert "two documents have the sent_id 'a_b_0-1'" in result.err


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    ["convert ontogum/dev.conll", "predict ontogum/dev-text.jsonl", "predict ewt/dev.conllu"],
)
def test_real_corpora_come_out_valid(coref, corpora, command):
    name, path = command.split()
    assert coref(name, corpora / path, "--out", "out.conllu").status == 0
    assert_valid("out.conllu")
