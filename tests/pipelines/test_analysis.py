import json
import re
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from coref_lib.analysis.summary import name_systems
from coref_lib.error_sets import ErrorSet, save_chart
from coref_lib.models.kinds import FAST
from coref_pipelines.io.inputs import finding
from tests.corpora import SAMPLE, read

DEV = SAMPLE / "dev.conll"


@pytest.fixture
def analyze(coref, model, tmp_path, monkeypatch):
    """Runs in a folder with two responses: new.conll with its links, and the empty old.conll."""
    monkeypatch.chdir(tmp_path)
    coref("predict", DEV, "--model", model, "--out", "new.conll", "--antecedents", "links")
    (tmp_path / "old.conll").write_text(re.sub(r"(?m)(?<=\t)\(\d+\)$", "-", DEV.read_text()))

    def run(*arguments, key=DEV):
        result = coref("analyze", key, *arguments, "--out", "report", "--overwrite")
        assert result.status == 0, result.err
        return json.loads((tmp_path / "report/summary.json").read_text())

    return run


def test_totals_on_corts_output_agree_with_its_own_analysis(analyze, corpora):
    peer = corpora / "peer/cort-latent.dev"
    summary = analyze(
        f"{peer}.conll", "--antecedents", f"{peer}.antecedents", key=corpora / "ontogum/dev.conll"
    )
    (system,) = summary["systems"]
    assert abs(system["recall_errors"] - 985) <= 2 and abs(system["precision_errors"] - 663) <= 2


def test_beams_totals_and_rows_equal_the_direct_ones(analyze, model, monkeypatch):
    monkeypatch.setattr(finding, "LARGEST_SPLIT", 2000)  # under half a document
    arguments = "old.conll", "new.conll", "--model", "-", "--model", model
    direct, rows = analyze(*arguments), pq.read_table("report/errors")
    on_beam = "--runner=DirectRunner", "--workers=2", "--direct_running_mode=multi_processing"
    assert analyze(*arguments, *on_beam) == direct
    assert pq.read_table("report/errors") == rows
    assert rows.num_rows == sum(
        s["recall_errors"] + s["precision_errors"] for s in direct["systems"]
    )


def test_the_summary_says_which_trees_it_could_use(analyze, coref, model):
    def trees(*arguments):
        (system,) = analyze("new.conll", *arguments)["systems"]
        return [*system["recall"]["trees"], *system["precision"]["trees"]], system[
            "precision_errors"
        ]

    coref(
        "predict", DEV, "--model", model, "--out", "again.conll", "--antecedents", "links.parquet"
    )
    assert trees()[0] == ["accessibility", "accessibility"]
    used, count = trees("--model", model)
    assert used == ["scores", "links"]
    assert trees("--antecedents", "links") == (["accessibility", "links"], count)
    assert trees("--antecedents", "links.parquet") == (["accessibility", "links"], count)
    assert trees("--model", model, "--recall-tree=distance", "--precision-tree=scores")[0] == [
        "distance",
        "scores",
    ]


def test_links_or_a_model_from_another_system_draw_a_note(analyze, model):
    notes = " ".join(analyze("old.conll", "--antecedents", "links", "--model", model)["notes"])
    assert "does not reproduce" in notes and "do not span" in notes


def test_the_model_of_another_system_changes_no_cause(analyze, model):
    assert analyze("old.conll", "--model", model)["systems"] == analyze("old.conll")["systems"]


def test_a_novels_links_span_its_entities(analyze, coref, corpora):
    coref("predict", corpora / "books/105_persuasion.txt", "--model", "fast", "--out", "novel")
    summary = analyze("novel", key="novel")
    (system,) = summary["systems"]
    assert list(system["precision"]["trees"]) == ["links"]
    assert "do not span" not in " ".join(summary["notes"])


def test_only_links_that_were_asked_for_must_have_the_responses_documents(analyze, coref, tmp_path):
    rows = [{"id": "1", "call": "a", "text": "Ada won."}, {"id": "2", "call": "a", "text": "She?"}]
    (tmp_path / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    coref("predict", "rows.jsonl", "--group-by", "call", "--out", "calls")
    assert coref("analyze", "calls", "--out", "unasked").status == 0
    asked = coref("analyze", "calls", "--antecedents", "links", "--out", "asked")
    assert asked.status == 2 and "none of its documents" in asked.err


def test_a_bundled_model_goes_by_its_name(analyze, coref):
    coref("predict", DEV, "--model", "fast", "--out", "fast.conll")
    by_name = analyze("fast.conll", "--model", "fast", "--runner=DirectRunner")
    assert by_name == analyze("fast.conll", "--model", FAST) != analyze("fast.conll")


@pytest.mark.parametrize("response", ["raw.jsonl", "raw.conllu", "folder"])
def test_a_response_to_raw_text_is_explained_on_the_parsers_words(
    analyze, coref, tmp_path, response
):
    text = "A well-known cook met Dr. Tom Baker.\n\nHe didn't like her, so the man left."
    spans = [[text.index(words), text.index(words) + len(words)] for words in ("He", "the man")]
    (tmp_path / "key.jsonl").write_text(json.dumps({"id": "a", "text": text, "clusters": [spans]}))
    coref("predict", "key.jsonl", "--model", "fast", "--out", response)
    summary = analyze(response, "--model", "fast", key="key.jsonl")
    assert "does not reproduce" not in " ".join(summary["notes"])
    assert [*summary["systems"][0]["precision"]["trees"]] == ["links"]
    errors = [error for error in ErrorSet.read("report") if error.kind == "precision"]
    assert errors and all(error.score > 0 for error in errors)


def test_an_empty_antecedent_file_is_not_reported_as_links(analyze, tmp_path):
    (tmp_path / "none").write_text("")
    (system,) = analyze("new.conll", "--antecedents", "none")["systems"]
    assert list(system["precision"]["trees"]) == ["accessibility"]


def test_a_faulty_antecedent_file_names_its_line(analyze, coref, tmp_path):
    (tmp_path / "bad").write_text("\n(a); part 000\t(1, 1)\t(0, 0)\n(a); part 000\t3\n")
    result = coref("analyze", DEV, "new.conll", "--antecedents", "bad", "--out", "x")
    assert result.status == 2 and "bad:3: expected" in result.err


def test_models_and_antecedents_go_with_the_responses_in_order():
    first, second = name_systems(["a/out", "b/out"], ["links"], ["model"])
    assert (first, second) == (("a/out", "a/out", "links", None), ("b/out", "b/out", None, "model"))


def test_systems_side_by_side_agree_with_the_error_sets(analyze):
    change = analyze("old.conll", "new.conll")["systems"][1]["against_first"]
    for kind, errors in ErrorSet.read("report").group_by("kind").items():
        old, new = (errors.filter(system=name) for name in ("old.conll", "new.conll"))
        assert change[kind]["common"] == len(new & old)
        assert sum(change[kind][name] for name in ("same", "changed", "new")) == len(new)
        assert change[kind]["fixed"] <= len(old - new)
    assert all(change["recall"][name] for name in ("common", "fixed", "new"))


def test_pages_are_bounded_and_totals_are_not(analyze):
    every, some = analyze("old.conll"), analyze("old.conll", "--pages", 2)
    assert (len(every["pages"]), len(some["pages"])) == (4, 2) and some["systems"] == every[
        "systems"
    ]
    assert every["systems"][0]["worst_documents"][0]["name"] in [p["name"] for p in some["pages"]]


def test_a_page_is_the_same_whether_all_documents_get_one_or_only_some(analyze):
    def pages(*options):
        analyze("old.conll", "new.conll", *options)
        return {path.name: path.read_text() for path in Path("report/pages").iterdir()}

    some, every = pages("--pages", 3), pages()
    assert len(some) == 3 and some.items() < every.items()


def test_without_syntax_types_are_guessed_and_the_report_says_so(analyze, coref):
    coref("convert", DEV, "--out", "key.jsonl")
    coref("convert", "old.conll", "--out", "old.jsonl")
    assert "no syntax" in analyze("old.jsonl", key="key.jsonl")["notes"][0]
    assert {"he/she", "I/you/we"} <= ErrorSet.read("report").group_by("category").keys()


@pytest.mark.parametrize("options", [(), ("--runner=DirectRunner",)])
def test_a_folder_brings_its_decisions_and_mentions_unasked(analyze, coref, model, options):
    def found(*arguments):
        summary = analyze(*arguments, "--recall-tree=accessibility")
        rows = pq.read_table("report/errors").drop_columns(["system", "score"])
        return summary["systems"][0]["precision"]["trees"], summary["notes"], rows

    coref("predict", DEV, "--model", model, "--out", "folder")
    trees, notes, rows = found("folder", *options)
    assert (trees, notes) == ({"links": 4}, []) and rows == found("new.conll", "--model", model)[2]
    assert rows["cause"] != found("new.conll")[2]["cause"]


def test_a_users_own_tree_runs_on_workers_and_its_errors_can_be_charted(analyze, coref, tmp_path):
    (tmp_path / "my_trees.py").write_text("def first_mention(anaphor, earlier): return earlier[0]")
    own = "--recall-tree", "my_trees:first_mention"
    refused = coref("analyze", DEV, "old.conll", *own, "--out", "x")
    assert refused.status == 2 and "--plugin my_trees" in refused.err
    on_workers = "--runner=DirectRunner", "--workers=2", "--direct_running_mode=multi_processing"
    summary = analyze("old.conll", "new.conll", *own, "--plugin", "my_trees", *on_workers)
    assert list(summary["systems"][0]["recall"]["trees"]) == ["my_trees:first_mention"]
    firsts = {(r.document.id, chain[0].start) for r in read(DEV) for chain in r.coreference.chains}
    assert {
        (e.document, e.antecedent_start) for e in ErrorSet.read("report").filter(kind="recall")
    } <= firsts
    by_system = ErrorSet.read("report").filter(kind="recall").group_by("system")
    for name in ("recall.svg", "recall.png"):
        save_chart(by_system, name)
    assert "he/she" in (tmp_path / "recall.svg").read_text()
    assert (tmp_path / "recall.png").read_bytes().startswith(b"\x89PNG")
