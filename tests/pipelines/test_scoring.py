import gzip
import json
import subprocess
import sys

import pytest

from coref_lib.metrics.pairing import pair_names
from coref_pipelines.io.inputs import finding
from tests.corpora import SAMPLE, read

DEV = SAMPLE / "dev.conll"


def conll(name, cells, words="abcdefgh"):
    rows = "".join(
        f"x 0 0 {word} {cell}\n" for word, cell in zip(words, cells.split(), strict=False)
    )
    return f"#begin document {name}\n{rows}#end document\n"


@pytest.fixture
def score(coref, tmp_path):
    def run(key, response, *options):
        (tmp_path / "key").write_text(key)
        (tmp_path / "response").write_text(response)
        return coref("score", tmp_path / "key", tmp_path / "response", "--json", *options)

    return run


def counts(result, metric):
    assert result.status == 0, result.err
    return json.loads(result.out)["counts"][metric]


@pytest.fixture
def predicted(coref, model, tmp_path):
    coref("predict", DEV, "--model", model, "--out", tmp_path / "p.jsonl")
    return tmp_path / "p.jsonl"


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        ([("nw/b", 0), ("nw/a", 1), ("nw/a", 0)], {0: 2, 1: 1, 2: 0}),
        ([("nw/a_1", None), ("nw/a_0", None)], {0: 1, 1: 0}),
        ([("b", None), ("a", None)], {2: 0}),
        ([("a", None), ("a_1", None)], {0: 0, 1: 1}),
        ([("bc/b", 0), ("nw/b", 1)], {}),
    ],
)
def test_names_pair_where_only_one_document_fits(response, expected):
    assert pair_names([("nw/a", 0), ("nw/a", 1), ("nw/b", 0)], response) == expected


def test_documents_pair_by_name_and_sum_before_dividing(score):
    a, b = "(a); part 000", "(b); part 000"
    key = conll(a, "(1) (1) (1)") + conll(b, "(1) (1)")
    response = "\ufeff" + conll("(b); part 0", "(4) (4)") + conll(a, "(1) (1) -")
    assert counts(score(key, response), "muc") == [2, 3, 2, 2]


def test_single_documents_pair_whatever_their_names(score):
    assert counts(score(conll("a", "(1) (1)"), conll("z", "(2) (2)")), "muc") == [1, 1, 1, 1]


def test_missing_and_extra_documents_are_named(score):
    result = score(*(conll("a", "(1) (1)") + conll(other, "(1) (1)") for other in ("lost", "new")))
    assert counts(result, "muc") == [1, 2, 1, 1]
    assert "lacks 'lost'" in result.err and "has 'new'" in result.err


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (conll("a", "- -") * 2, "response:5: the document 'a' is also at"),
        (conll("a", "- -", "ax"), "word 2 of 'a' is 'x' here but 'b' in the key"),
        (conll("a", "- - -"), "3 words here but 2 in the key"),
        (conll("y", "-") + conll("z", "-"), "none of its documents"),
        ('{"text": "a c", "clusters": []}', "goes on 'c' here but 'b' in the key"),
    ],
)
def test_a_response_that_cannot_be_trusted_is_an_error(score, response, message):
    result = score(conll("a", "(1) (1)"), response)
    assert result.status == 2 and message in result.err


def test_words_compare_after_undoing_escapes(score):
    key = conll("a", "(1) - - (1)", ["-LRB-", "f-LRB-x-RRB-", "/.", "New_York"])
    response = {"tokens": ["(", "f(x)", ".", "New York"], "clusters": [[[0, 0], [3, 3]]]}
    assert counts(score(key, json.dumps(response)), "muc") == [1, 1, 1, 1]


def test_character_offsets_meet_the_keys_own_words(score):
    key = conll("a", "(1 1) - - - (1)", ["Ada", "'s", "ca", "n't", "beat", "hers"])
    response = {"text": "Ada's can't beat hers", "clusters": [[[0, 5], [17, 21], [17, 20]]]}
    result = score(key, json.dumps(response))
    assert counts(result, "mentions") == [2, 2, 2, 3] and "a word is cut by 1 span" in result.err


def test_one_file_can_hold_both_the_key_and_the_response(score):
    line = {
        "tokens": [*"abc"],
        "clusters": [[[0, 0], [1, 1], [2, 2]]],
        "predicted_clusters": [[[0, 0], [1, 1]]],
    }
    assert counts(score(json.dumps(line), json.dumps(line)), "muc") == [1, 2, 1, 1]


def test_singletons_count_unless_they_are_dropped(score):
    sides = conll("a", "(1) (1) (2)"), conll("a", "(1) (1) -")
    assert counts(score(*sides), "bcub") == [2, 3, 2, 2]
    assert counts(score(*sides, "--singletons", "drop"), "bcub") == [2, 2, 2, 2]


def test_blanc_averages_only_the_links_that_the_key_has(score):
    result = score(conll("a", "(1) (1) (1)"), conll("a", "(1) (1) (2)"))
    assert json.loads(result.out)["metrics"]["blanc"]["f1"] == pytest.approx(0.5)


def test_a_repeated_key_span_stays_in_its_first_chain_and_a_spurious_one_counts_each_time(score):
    result = score(conll("a", "(1) (1) -"), conll("a", "(0) " + "(0)" + "|(1)" * 20 + " (2)|(3)"))
    assert counts(result, "bcub") == [2, 2, 2, 4] and "repeats a span" in result.err


def test_a_span_in_two_key_chains_is_looked_up_in_the_later(score):
    result = score(conll("a", "(1) (1)|(2) (2)"), conll("a", "(1) (1) -"))
    assert counts(result, "muc") == [0, 2, 0, 1] and counts(result, "ceafm") == [2, 4, 2, 2]
    assert "the key repeats a span" in result.err


def test_heads_come_from_the_keys_syntax_or_the_lack_is_explained(score):
    key = "#begin document a\na 0 0 the DT (NP* (1\na 0 1 dog NN *) 1)\n#end document\n"
    response = conll("a", "- (1)", ["the", "dog"])
    assert counts(score(key, response, "--match", "head"), "mentions") == [1, 1, 1, 1]
    bare = score(conll("a", "(1 1)", ["the", "dog"]), response, "--match", "head")
    assert bare.status == 2 and "needs the mentions' heads" in bare.err


def test_beam_and_the_direct_call_agree(coref, predicted, monkeypatch):
    monkeypatch.setattr(finding, "LARGEST_SPLIT", 2000)  # under half a document
    command = (
        "score",
        DEV,
        predicted,
        "--json",
        "--by",
        "genre",
        "--per-document",
        "--bootstrap",
        50,
    )
    direct = coref(*command)
    assert len(json.loads(direct.out)["slices"]["genre"]) == 4
    assert coref(*command, "--runner", "DirectRunner") == direct
    assert coref(*command, "--workers", 2, "--direct_running_mode=multi_processing") == direct


def test_every_form_of_the_key_gives_the_same_scores(coref, predicted, tmp_path):
    (tmp_path / "key.gz").write_bytes(gzip.compress(DEV.read_text().encode("utf-16")))
    coref("prepare", DEV, "--out", tmp_path / "prepared")
    coref("convert", DEV, "--out", tmp_path / "shards", "--format", "jsonl")
    keys = [DEV, SAMPLE / "dev.conllu", *(tmp_path / n for n in ("key.gz", "prepared", "shards"))]
    assert (
        len({str(json.loads(coref("score", k, predicted, "--json").out)["counts"]) for k in keys})
        == 1
    )


@pytest.mark.parametrize(
    ("floor", "status"), [("20", 0), ("0.2", 0), ("99.9", 4), ("0.999", 4), ("101", 2)]
)
def test_fail_under(coref, predicted, floor, status):
    assert coref("score", DEV, predicted, "--fail-under", floor).status == status


def test_compare_gives_a_p_value_for_each_metric(coref, predicted):
    same = json.loads(coref("compare", DEV, predicted, predicted, "--json").out)
    assert {m["p_value"] for m in (*same["metrics"].values(), same["conll"])} == {1}
    better = json.loads(coref("compare", DEV, predicted, DEV, "--json").out)["conll"]
    assert better["f1_b"] == 1 and better["difference"] > 0 and better["p_value"] < 1
    assert "CoNLL F1" in coref("compare", DEV, predicted, DEV).out


def test_convert_says_what_the_target_cannot_hold(coref, tmp_path):
    result = coref("convert", DEV, "--out", tmp_path / "a.conllu")
    assert result.status == 0 and "leaves out parse trees" in result.err
    assert [r.coreference.chains for r in read(tmp_path / "a.conllu")] == [
        r.coreference.chains for r in read(DEV)
    ]
    assert coref("convert", DEV, "--out", tmp_path / "a.conll").err == ""
    assert (tmp_path / "a.conll").read_text() == DEV.read_text()


def test_what_a_folder_search_passes_over_is_reported(coref, tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep/dev.english.v4_gold_conll").write_text(DEV.read_text())
    (tmp_path / "README").write_text("About this corpus\n")
    result = coref("score", DEV, tmp_path)
    assert result.status == 0 and "passed over" in result.err and "README" in result.err


def test_a_small_evaluation_imports_no_heavy_library():
    code = "import sys; from coref_pipelines.cli.main import execute\n"
    code += "assert execute(sys.argv[1:]) == 0\n"
    code += "assert not {'apache_beam', 'numba', 'numpy', 'pyarrow'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code, "score", DEV, DEV], check=True)


@pytest.mark.parametrize("missing", [{}, {"predicted_clusters": None}])
def test_gold_clusters_never_stand_in_for_a_missing_prediction(score, missing):
    gold = {"tokens": [*"ab"], "clusters": [[[0, 0], [1, 1]]]}
    lines = gold | {"id": 1, "predicted_clusters": gold["clusters"]}, gold | {"id": 2} | missing
    result = score(*["\n".join(map(json.dumps, lines))] * 2)
    assert counts(result, "muc") == [1, 2, 1, 1] and "found no predicted_clusters" in result.err


def test_a_score_of_zero_comes_with_a_hint(score):
    assert "no mentions at all" in score(conll("a", "(1) (1)"), conll("a", "- -")).err
    assert "offsets" in score(conll("a", "(1) (1)"), conll("a", "(1 1)")).err
