"""Files as other programs write them, with the results that are listed beside the corpora."""

import json
import re

import pyarrow.parquet as pq
import pytest

from tests.corpora import unavailable

PREDICTED = """teams.vtt youtube.vtt zoom-chat.txt whatsapp.txt whisper-cpp.txt bracketed-labels.srt
placeholder-script.md placeholder-code.md placeholder-sup.md rule-in-mid-file.md prices.md
front-matter.md template-tags.md long-table.md excel.csv excel-unicode.txt windows.srt word.htm
spark-int96.parquet duckdb-infinity.parquet""".split()
CONVERTED = """word-first.conll bare-numbers.conll universal-anaphora.CONLLUA chain-labels.ann
span-on-two-lines.ann span-without-its-break.ann""".split()


@pytest.fixture
def cases(corpora):
    if not (folder := corpora.parent / "cases").is_dir():
        unavailable("cases/ is not beside the corpora")
    return folder


def expected(cases, name):
    listed = json.loads((cases / "files/expected.json").read_text())
    assert {*listed} == {*PREDICTED, *CONVERTED}
    return listed[name]


def results(coref, *arguments):
    done = coref(*arguments, "--out", "-")
    assert done.status == 0, done.err
    return [json.loads(line) for line in done.out.splitlines()]


def squashed(words):
    return "".join("".join(words).lower().split())


def entity_at(result, words, number, *_):
    start, end = [*re.finditer(rf"\b{re.escape(words)}\b", result["text"])][number].span()
    around = [
        (mention["end"] - mention["start"], entity["name"], position)
        for position, entity in enumerate(result["entities"])
        for mention in entity["mentions"]
        if mention["start"] <= start and end <= mention["end"]
    ]
    return min(around)[1:] if around else (None, object())


@pytest.mark.parametrize("name", PREDICTED)
def test_a_file_is_resolved_as_listed(coref, cases, tmp_path, name):
    wanted, path = expected(cases, name), cases / "files" / name
    chunks, table = tmp_path / "chunks.jsonl", tmp_path / "table.parquet"
    flags = *wanted.pop("flags", ()), "--chunks", chunks, "--table", table
    first, *_ = found = results(coref, "predict", path, *flags)
    words = squashed(word for sentence in first["sentences"] for word in sentence)
    passages = [json.loads(line)["resolved_text"] for line in chunks.read_text().splitlines()]
    checks = {
        "once": lambda phrase: words.count(squashed(phrase)) == 1,
        "never": lambda phrase: squashed(phrase) not in words,
        "same": lambda places: len({entity_at(first, *place) for place in places}) == 1,
        "apart": lambda places: len({entity_at(first, *place) for place in places}) == 2,
        "named": lambda place: entity_at(first, *place)[0] == place[2],
        "in_chunks": lambda phrase: any(phrase in passage for passage in passages),
        "not_in_chunks": lambda phrase: not any(phrase in passage for passage in passages),
    }
    if texts := wanted.pop("texts", None):
        assert [result["text"] for result in found] == texts
    if encoding := wanted.pop("as_in_utf8", None):
        (tmp_path / name).write_bytes(path.read_bytes().decode(encoding).encode())
        assert found == results(coref, "predict", tmp_path / name)
    if column := wanted.pop("keeps_times", None):
        given = pq.read_table(path, coerce_int96_timestamp_unit="us")
        assert pq.read_table(table)[column].equals(given[column])
    assert [(kind, it) for kind in wanted for it in wanted[kind] if not checks[kind](it)] == []


@pytest.mark.parametrize("name", CONVERTED)
def test_a_corpus_is_converted_as_listed(coref, cases, name):
    wanted, (found,) = expected(cases, name), results(coref, "convert", cases / "files" / name)
    words = [word for sentence in found["sentences"] for word in sentence]
    chains = [[" ".join(words[a : b + 1]) for a, b in c] for c in found["clusters"] if c[1:]]
    assert sorted(chains) == sorted(wanted["chains"])
    assert "words" not in wanted or " ".join(words) == wanted["words"]


@pytest.mark.parametrize(
    "name",
    "admonition.md pre.html unclosed-sup.html blank-line.vtt bzh.txt conll-in-fence.md".split(),
)
def test_no_sentence_goes_unread(coref, cases, name):
    (found,) = results(coref, "predict", cases / "misread" / name)
    read = squashed(word for sentence in found["sentences"] for word in sentence)
    sentences = re.findall(r"[A-Z][a-z]+(?: \w+)+\.", found["text"])
    assert sentences and [it for it in sentences if squashed(it) not in read] == []


def test_no_false_name_is_written(coref, cases):
    for name in ("faq.txt", "mail.txt"):
        (found,) = results(coref, "predict", cases / "misread" / name, "--style", "annotate")
        assert not {edit["text"].lower() for edit in found["edits"]} & {"i", "you", "my", "your"}
    (found,) = results(coref, "predict", cases / "misread/team.md", "--replace-pronouns")
    assert not any("Park" in edit["replacement"] for edit in found["edits"])


def test_rows_are_neither_merged_nor_taken_for_a_header(coref, cases):
    assert len(results(coref, "predict", cases / "misread/unquoted.tsv")) == 5
    refused = coref("predict", cases / "misread/type-column.csv", "--show")
    assert refused.status == 2 and "there is no column 'text'; name one of" in refused.err
