"""Files as other corpora and other resolvers lay them out."""

import json
import random
import re
from itertools import combinations
from pathlib import Path

import pytest

from coref_lib.metrics.definitions import count_document
from coref_pipelines.io.inputs import finding
from tests.corpora import SAMPLE, read

DEV = SAMPLE / "dev.conll"
KEY = read(DEV)
UD_COLUMNS = """#begin document (tale); part 000
# text = Anna didn't stay.
1 Anna Anna PROPN _ _ 4 nsubj _ _ (5)
2-3 didn't _ _ _ _ _ _ _ _ _
2 did do AUX _ _ 4 aux _ _ _
3 n't not PART _ _ 4 advmod _ _ _
4 stay stay VERB _ _ 0 root _ _ _

1 She she PRON _ _ 2 nsubj _ _ (5)
2 ran run VERB _ _ 0 root _ _ _

#end document
"""


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_lines(rows):
    Path("response.jsonl").write_text("\n".join(map(json.dumps, rows)))


def f1_of(coref, response="response.jsonl", key=DEV):
    result = coref("score", key, response, "--json")
    assert result.status == 0, result.err
    return json.loads(result.out)["conll_f1"], result.err


def spans_of(record, of_span):
    return [
        [of_span(span.start, span.end) for span in chain] for chain in record.coreference.chains
    ]


def fastcoref(record):
    words = record.document.words

    def characters(start, end):
        return len(" ".join([*words[:start], ""])), len(" ".join(words[:end]))

    return {"text": " ".join(words), "clusters": spans_of(record, characters)}


def fastcoref_on_words(record):
    return {"text": record.document.words, "clusters": spans_of(record, lambda *span: span)}


def maverick(record):
    clusters = spans_of(record, lambda start, end: (start, end - 1))
    return {"tokens": record.document.words, "clusters_token_offsets": clusters}


@pytest.mark.parametrize("system", [fastcoref, fastcoref_on_words, maverick])
def test_output_without_ids_is_paired_by_order_where_the_words_agree(coref, system):
    rows = list(map(system, KEY))
    write_lines(rows)
    f1, warnings = f1_of(coref)
    assert f1 == 1 and "by order" in warnings
    for wrong, message in ((rows[::-1], "in the key"), (rows[1:], "3 here and 4 in the key")):
        write_lines(wrong)
        result = coref("score", DEV, "response.jsonl")
        assert result.status == 2 and message in result.err


def test_the_predictions_of_s2e_are_read(coref, monkeypatch):
    monkeypatch.setattr(finding, "SMALLEST_SPLIT", 500)
    clusters = {r.document.id: spans_of(r, lambda s, e: (2 * s + 1, 2 * e)) for r in KEY}
    maps = {r.document.id: [0, *sorted([*range(len(r.document.words))] * 2)] for r in KEY}
    write_lines([clusters, maps])
    assert f1_of(coref) == (1, "")
    write_lines([clusters, maps | {KEY[1].document.id: [0]}])
    assert (
        f"clusters of '{KEY[1].document.id}' do not fit"
        in coref("score", DEV, "response.jsonl").err
    )


def test_other_words_of_the_same_text_are_matched_by_characters(coref):
    def in_letters(record):
        words = record.document.words
        spans = spans_of(
            record, lambda s, e: (len("".join(words[:s])), len("".join(words[:e])) - 1)
        )
        return {"doc_key": record.document.id, "sentences": [[*"".join(words)]], "clusters": spans}

    write_lines(map(in_letters, KEY))
    f1, warnings = f1_of(coref)
    assert f1 == 1 and "matched by characters" in warnings


@pytest.mark.parametrize("route", [(), ("a.jsonl",), ("a.conllu",)])
def test_the_names_of_e2e_become_the_headers_of_its_key(coref, route):
    names = "nw/wsj_0101_0", "nw/wsj_0101_12", "wsj_2300"
    write_lines({"doc_key": name, "sentences": [["Hi"]], "clusters": []} for name in names)
    for source, target in zip(("response.jsonl", *route), (*route, "a.conll"), strict=True):
        coref("convert", source, "--out", target)
    headers = ["(nw/wsj_0101); part 000", "(nw/wsj_0101); part 012", "(wsj_2300); part 000"]
    assert re.findall("#begin document (.*)", Path("a.conll").read_text()) == headers


def test_heads_that_the_key_does_not_give_are_warned_of(coref):
    coref("convert", DEV, "--out", "with-heads.conllu")
    for key, count in ((DEV, 1), ("with-heads.conllu", 0)):
        assert (
            coref("score", key, key, "--match", "head").err.count("CorefUD scorer would") == count
        )


@pytest.mark.parametrize("seed", range(20))
def test_blanc_counts_a_span_in_two_chains_as_the_corefud_scorer_does(seed):
    rng = random.Random(seed)
    key, response = ([rng.sample(range(9), rng.randint(1, 4)) for _ in range(4)] for _ in range(2))
    last = {mention: n for n, chain in enumerate(response) for mention in chain}

    def pairs(chains, are_linked):
        members = [(n, mention) for n, chain in enumerate(chains) for mention in chain]
        return [(a, b) for (m, a), (n, b) in combinations(members, 2) if (m == n) == are_linked]

    for name, linked in (("blanc_links", True), ("blanc_non_links", False)):
        found = [(a, b) for a, b in pairs(key, linked) if {a, b} <= last.keys()]
        right = sum((last[a] == last[b]) == linked for a, b in found)
        expected = [right, len(pairs(key, linked)), right, len(pairs(response, linked))]
        assert count_document(key, response, as_corefud=True)[name].terms() == expected


def test_stray_lines_between_documents_get_one_warning(coref):
    text = DEV.read_text().replace("#end document\n", "#end document\nnull\n")
    Path("a.conll").write_text(f"Exported by a tool\n{text}")
    f1, warnings = f1_of(coref, "a.conll")
    assert f1 == 1 and warnings.startswith("warning: a.conll:1: ") and warnings.count("\n") == 1
    for name, source in (("p.conll", "a.conll"), ("clean.conll", DEV)):
        assert coref("predict", source, "--out", name).status == 0
    assert f1_of(coref, "p.conll", "clean.conll")[0] == 1


def test_but_a_document_that_lost_its_first_line_is_not_stray(coref):
    before, _, after = DEV.read_text().rpartition("#begin document")
    Path("a.conll").write_text(before + after.partition("\n")[2])
    assert "outside any '#begin document'" in coref("score", DEV, "a.conll").err


@pytest.mark.parametrize("blank", [" ", "\t"])
def test_the_columns_of_conllu_between_the_lines_of_conll(coref, blank):
    text = re.sub(r"(?m)^\d.*", lambda row: row[0].replace(" ", blank), UD_COLUMNS)
    Path("a.conll").write_text(text)
    (record,) = read("a.conll")
    assert record.document.words == "Anna did n't stay She ran".split()
    assert (record.document.heads, record.document.tags[0]) == ([3, 3, 3, -1, 5, -1], "NNP")
    coref("predict", "a.conll", "--out", "p.conll")
    assert Path("p.conll").read_text() == text.replace("(5)", "(0)")


def test_any_columns_that_begin_with_a_number_and_the_word():
    Path("a.conll").write_text(
        "#begin document t\n1 Anna Anna NNP (5)\n2 ran run VBD -\n#end document"
    )
    assert read("a.conll")[0].document.words == ["Anna", "ran"]


def test_tags_of_another_language_are_named(coref):
    rows = "t 0 0 Elle PRO:per (S* - (1)\nt 0 1 dort VER:pres *) - -\n"
    Path("a.conll").write_text(f"#begin document t\n{rows}#end document\n")
    warnings = coref("predict", "a.conll", "--out", "p.conll").err
    assert "'PRO:per', 'VER:pres'" in warnings and "put - for its tags and trees" in warnings


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [("conll", "(1)", "(1"), ("conllu", "Entity=e1)", "_"), ("jsonl", ": [[[0, ", ": [[[999, ")],
)
def test_only_predict_does_without_the_old_chains(coref, name, good, bad):
    coref("convert", DEV, "--out", f"good.{name}")
    Path(f"bad.{name}").write_text(Path(f"good.{name}").read_text().replace(good, bad, 1))
    for each in ("good", "bad"):
        assert coref("predict", f"{each}.{name}", "--out", f"p-{each}.{name}").status == 0
    assert Path(f"p-bad.{name}").read_text() == Path(f"p-good.{name}").read_text()
    assert coref("score", f"bad.{name}", DEV).status == 2
    assert coref("train", f"bad.{name}", "--out", "m").status == 2
    assert coref("predict", f"bad.{name}", "--gold-mentions", "--out", "p").status == 2


def test_the_shared_cases(coref, corpora):
    def predict(name):
        result = coref(
            "predict", corpora.parent / "cases" / name, "--out", "p.jsonl", "--overwrite"
        )
        assert result.status == 0
        rows = map(json.loads, Path("p.jsonl").read_text().splitlines())
        warnings = [line for line in result.err.splitlines() if "leaves out" not in line]
        return [(row["sentences"][0][0], row["clusters"]) for row in rows], warnings

    resolved = [("Maria", [[[0, 0], [4, 4]]])]
    assert predict("ud-columns.conll") == predict("unclosed-old-chain.conllu") == (resolved, [])
    documents, (warning,) = predict("stray-line.conll")
    assert documents == resolved * 2 and "stray-line.conll:12: " in warning
    assert "'N[eigen,ev]'" in "".join(predict("other-tag-set.conll")[1])
