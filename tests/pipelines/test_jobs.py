import json
import re
import shutil

import pyarrow.parquet as pq
import pytest

from coref_lib.features import preparation
from coref_lib.features import records as feature_records
from coref_lib.models.sparse import SparseModel
from coref_pipelines.io.inputs import finding
from tests.corpora import SAMPLE, read, weights

TRAIN, DEV = SAMPLE / "train.conll", SAMPLE / "dev.conll"


def test_run_does_the_whole_job_on_the_sample(coref, tmp_path):
    result = coref("run", "--out", tmp_path / "out")
    assert result.status == 0, result.err
    assert float(re.search(r"CoNLL F1 +([\d.]+)", result.out)[1]) > 30
    assert re.search(r"\d+ recall errors", result.out)
    files = json.loads((tmp_path / "out/manifest.json").read_text())["files"]
    assert {"model.coref", "scores.json", "predictions/manifest.json"} <= set(files)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_prepared_records_are_plain_parquet(coref, tmp_path):
    assert coref("prepare", DEV, SAMPLE / "train.conllu", "--out", tmp_path).status == 0
    counts = json.loads((tmp_path / "manifest.json").read_text())["counts"]
    assert pq.read_table(tmp_path / "documents").num_rows == counts["documents"] == 16
    assert pq.read_table(tmp_path / "features").num_rows == 16
    rows = pq.read_table(tmp_path / "mentions").to_pylist()
    assert len(rows) == counts["mentions"]
    assert {row["gender"] for row in rows if row["text"] == "she"} == {"female"}


@pytest.mark.slow
def test_the_model_depends_on_neither_workers_nor_files_nor_preparation(
    coref, tmp_path, monkeypatch
):
    def train(*arguments):
        options = "--shards", 3, "--epochs", 2, "--overwrite"
        result = coref("train", *arguments, "--out", tmp_path / "m", *options)
        assert result.status == 0, result.err
        return weights(tmp_path / "m")

    expected = train(TRAIN, "--workers", 1)
    monkeypatch.setattr(finding, "SMALLEST_SPLIT", 9000)
    assert train(TRAIN, "--workers", 2, "--runner", "DirectRunner") == expected
    assert train(TRAIN, "--workers", 2, "--direct_running_mode", "multi_processing") == expected
    (tmp_path / "many").mkdir()
    for number, record in enumerate(reversed(read(TRAIN))):
        (tmp_path / f"many/{number:02}.conll").write_text(record.source.text)
    assert train(tmp_path / "many") == train(tmp_path / "many/*.conll") == expected
    assert coref("prepare", TRAIN, "--out", tmp_path / "prepared").status == 0
    assert train(tmp_path / "prepared") == expected
    assert train(TRAIN, "--seed", 1) != expected


def test_dev_keeps_the_best_epoch(coref, tmp_path):
    result = coref("train", TRAIN, "--dev", DEV, "--epochs", 6, "--out", tmp_path / "best")
    history = SparseModel.from_bytes((tmp_path / "best").read_bytes(), "").training
    assert result.err.count("dev CoNLL F1") == 6
    assert history.dev_conll_f1[history.epoch - 1] == max(history.dev_conll_f1)
    coref("train", TRAIN, "--epochs", history.epoch, "--out", tmp_path / "plain")
    assert weights(tmp_path / "best") == weights(tmp_path / "plain")
    coref("predict", DEV, "--model", tmp_path / "best", "--out", tmp_path / "p.conll")
    scored = json.loads(coref("score", DEV, tmp_path / "p.conll", "--json").out)
    assert scored["conll_f1"] == max(history.dev_conll_f1)


@pytest.mark.parametrize(
    ("name", "chains", "blank"),
    [
        ("dev.conll", r"(?m)(?<=\t)[^\t\n]+$", "-"),
        ("dev.conllu", r"Entity=[^|\n]+\||Entity=\S+", ""),
    ],
)
def test_blanking_the_inputs_chains_changes_no_prediction(
    coref, model, tmp_path, name, chains, blank
):
    blanked = tmp_path / "blanked"
    blanked.write_text(re.sub(chains, blank, (SAMPLE / name).read_text()).replace("\t\n", "\t_\n"))
    assert not any(record.coreference.chains for record in read(blanked))
    for source, out in ((SAMPLE / name, f"a.{name}"), (blanked, f"b.{name}")):
        assert coref("predict", source, "--model", model, "--out", tmp_path / out).status == 0
    assert (tmp_path / f"a.{name}").read_text() == (tmp_path / f"b.{name}").read_text()
    assert all(record.coreference.chains for record in read(tmp_path / f"a.{name}"))


def test_a_folder_holds_the_same_predictions_with_each_decision(
    coref, model, tmp_path, monkeypatch
):
    monkeypatch.setattr(finding, "SMALLEST_SPLIT", 5000)
    links = tmp_path / "links.tsv"
    coref("predict", TRAIN, "--model", model, "--out", tmp_path / "p.conll", "--antecedents", links)
    coref("predict", TRAIN, "--model", model, "--out", tmp_path / "folder")
    single = read(tmp_path / "p.conll")
    assert [r.document for r in single] == [r.document for r in read(TRAIN)]
    assert [r.coreference for r in read(tmp_path / "folder")] == [r.coreference for r in single]
    decisions = pq.read_table(tmp_path / "folder/antecedents").to_pylist()
    linked = [row for row in decisions if row["antecedent_start"] is not None]
    assert all(row["score"] >= 0 for row in linked) and len(linked) < len(decisions)
    expected = sum(len(chain) - 1 for r in single for chain in r.coreference.chains)
    assert len(linked) == len(links.read_text().splitlines()) == expected


def test_stored_features_are_reused_only_while_their_settings_hold(
    coref, model, tmp_path, monkeypatch
):
    coref("prepare", DEV, "--out", tmp_path / "prepared")
    made, prepare = [], preparation.prepare
    monkeypatch.setattr(preparation, "prepare", lambda *args: made.append(1) or prepare(*args))
    coref("predict", tmp_path / "prepared", "--model", model, "--out", tmp_path / "a.conll")
    assert not made
    monkeypatch.setattr(feature_records, "_made_with", lambda settings: b"other")
    coref("predict", tmp_path / "prepared", "--model", model, "--out", tmp_path / "b.conll")
    assert len(made) == 4
    assert (tmp_path / "a.conll").read_text() == (tmp_path / "b.conll").read_text()


def test_one_bad_document_among_many_is_listed_and_the_rest_complete(coref, model, tmp_path):
    shutil.copy(TRAIN, tmp_path / "a.conll")
    (tmp_path / "b.conll").write_text("#begin document (x)\nx 0 0 Oh no\n#end document\n")
    result = coref("predict", tmp_path / "*.conll", "--model", model, "--out", tmp_path / "out")
    assert result.status == 3 and "b.conll:2: " in result.err
    manifest = json.loads((tmp_path / "out/manifest.json").read_text())
    assert (manifest["counts"]["documents"], manifest["rejected"][0]["line"]) == (12, 2)


def test_overwriting_replaces_only_what_coref_wrote(coref, tmp_path):
    coref("prepare", TRAIN, "--out", tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    assert coref("prepare", DEV, "--out", tmp_path).status == 2
    assert coref("prepare", DEV, "--out", tmp_path, "--overwrite").status == 0
    assert len(read(tmp_path)) == 4 and (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("suffix", ["conll", "conllu"])
def test_fast_on_ontogum(coref, corpora, tmp_path, suffix):
    dev = corpora / f"ontogum/dev.{suffix}"
    coref("predict", dev, "--model", "fast", "--out", tmp_path / "p")
    assert coref("score", dev, tmp_path / "p", "--fail-under", 64).status == 0


@pytest.mark.slow
@pytest.mark.parametrize(("suffix", "f1"), [("conll", 60.18), ("conllu", 62.15)])
def test_the_classic_features_keep_their_results(coref, corpora, tmp_path, suffix, f1):
    train, dev = (corpora / f"ontogum/{part}.{suffix}" for part in ("train", "dev"))
    coref("train", train, "--features", "classic", "--epochs", 5, "--out", tmp_path / "m")
    coref("prepare", dev, "--features", "classic", "--out", tmp_path / "dev")
    coref("predict", tmp_path / "dev", "--model", tmp_path / "m", "--out", tmp_path / "p")
    scores = json.loads(coref("score", dev, tmp_path / "p", "--json").out)
    assert round(100 * scores["conll_f1"], 2) == f1
    counts = json.loads((tmp_path / "dev/manifest.json").read_text())["counts"]
    assert counts["gold_mentions_found"] >= 0.88 * counts["gold_mentions"]


def test_stored_mentions_serve_whatever_needs_them(coref, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cost = "return 100 + mention.start, 100 + document.heads[mention.head], len(mention.gender)"
    (tmp_path / "costly.py").write_text(f"def cost(document, mention): {cost}")
    (tmp_path / "c.yaml").write_text("{cost: {function: 'costly:cost'}, epochs: 1}")
    options = "--config", "c.yaml", "--plugin", "costly"
    coref("train", DEV, *options, "--out", "direct")
    coref("prepare", DEV, "--out", "prepared")
    monkeypatch.delattr(preparation, "prepare")
    assert coref("train", "prepared", *options, "--out", "stored").status == 0
    assert weights(tmp_path / "stored") == weights(tmp_path / "direct")
    assert coref("prepare", "prepared", "--out", "again").status == 0
    assert pq.read_table("again/mentions") == pq.read_table("prepared/mentions")
