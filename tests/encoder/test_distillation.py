"""`coref train --unlabelled --teacher`, and models that hold their encoder."""

import json
import shutil

import numpy as np
import pytest
import safetensors.numpy

from coref_lib.encoder import hub
from coref_lib.encoder.packing import packed, unpacked
from coref_lib.models.encoder import STUDENT
from coref_pipelines.jobs import label
from tests.corpora import FIXTURES, SAMPLE, read
from tests.encoder.oracle import assert_as_in_pytorch
from tests.encoder.test_training import DEV, TRAIN, losses, trained

TEXT = "Ada King met Tom. She thanked him.\n\nTom said that he was glad."
TEACHING = "--teacher", "fast", "--unlabelled", "texts.jsonl"


@pytest.fixture(autouse=True)
def _with_texts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = [TEXT, *(" ".join(record.document.words) for record in read(TRAIN))]
    rows = (json.dumps({"id": number, "text": text}) for number, text in enumerate(texts))
    (tmp_path / "texts.jsonl").write_text("\n".join(rows))
    (tmp_path / "whole.yaml").write_text("fine_tuning: {whole: true}")


@pytest.fixture
def distil(coref, tiny_encoder):
    options = "--encoder", tiny_encoder, "--out", "m", "--overwrite", "--epochs", 1
    return lambda *more: coref("train", *options, *TEACHING, *more)


def labels_in(root):
    (folder,) = root.iterdir()
    return label.read_labels(str(folder))


def test_a_student_comes_to_agree_with_its_teacher_without_annotation(coref, distil, tmp_path):
    def agreement():
        predict = "predict", TRAIN, "--overwrite", "--model"
        assert coref(*predict, "m", "--out", "student.conll").status == 0
        assert coref(*predict, "fast", "--out", "teacher.conll").status == 0
        return json.loads(coref("score", "teacher.conll", "student.conll", "--json").out)[
            "conll_f1"
        ]

    assert distil("--config", "whole.yaml").status == 0
    before = agreement()
    (tmp_path / "c.yaml").write_text("fine_tuning: {whole: true, passes: 25, learning_rate: 0.001}")
    assert distil("--config", "c.yaml").status == 0
    assert agreement() > before + 0.25
    training = trained(tmp_path / "m").description.training
    assert training.teacher.name == "fast" and training.counts["model_labelled_words"] > 1000


def test_labels_hold_the_teachers_links_and_the_texts_paragraphs(distil, tmp_path):
    assert distil().status == 0
    document, targets, _ = labels_in(tmp_path / "m.labels")[0]
    rows = {" ".join(document.words[a:b]): row for row, (a, b) in enumerate(targets.bounds)}
    assert targets.links[rows["She"], 0] == targets.entities[rows["Ada King"]]
    assert 0.5 < targets.link_probabilities[rows["She"], 0] < 1
    assert document.paragraphs.tolist() == [0] * 9 + [1] * 7


def test_labels_are_made_once_for_a_teacher_and_a_text(distil, tiny_model, tmp_path, monkeypatch):
    first = losses(distil("--labels", "kept"))
    with monkeypatch.context() as patched:
        patched.delattr(label, "_store")
        assert losses(distil("--labels", "kept")) == first
    assert losses(distil("--labels", "kept", "--teacher", tiny_model)) != first
    (tmp_path / "texts.jsonl").write_text(json.dumps({"text": TEXT}))
    assert "1 document, 16 words, model-labelled" in distil("--labels", "kept").err
    assert len(list((tmp_path / "kept").iterdir())) == 3


def test_labelling_goes_on_where_it_failed_and_is_the_same_on_beam(distil, tmp_path, monkeypatch):
    monkeypatch.setattr("coref_pipelines.io.inputs.finding.SMALLEST_SPLIT", 50_000)
    whole, write, written = losses(distil("--runner", "DirectRunner")), label.write_table, []

    def failing(table, path):
        written.append(path)
        if len(written) == 2:
            raise OSError("the disk is full")
        write(table, path)

    monkeypatch.setattr(label, "write_table", failing)
    assert "the disk is full" in distil("--labels", "again").err
    assert losses(distil("--labels", "again")) == whole and written.count(written[0]) == 1


def test_labels_that_are_lost_or_damaged_are_not_done_without(distil, tmp_path):
    assert distil().status == 0
    shard = next(tmp_path.rglob("*.parquet"))
    shard.write_bytes(shard.read_bytes()[:-9])
    assert "damaged" in distil().err
    shard.unlink()
    assert "are missing; remove this folder" in distil().err


def test_labels_inside_the_input_are_no_input(coref, tiny_encoder, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text(TEXT)
    train = "train", "--teacher", "fast", "--unlabelled", "in", "--labels", "in/labels"
    for out in "ab":
        result = coref(*train, "--encoder", tiny_encoder, "--epochs", 1, "--out", out)
        assert result.status == 0 and "1 document, 16 words" in result.err, result.err
    assert len(labels_in(tmp_path / "in/labels")) == 1


@pytest.mark.parametrize("is_sparse", [True, False])
def test_empty_texts_and_fewer_texts_than_epochs(distil, tiny_model, tmp_path, is_sparse):
    def distilled(*texts):
        rows = (json.dumps({"text": text}) for text in texts)
        (tmp_path / "texts.jsonl").write_text("\n".join(rows))
        return distil("--epochs", 6, "--teacher", "fast" if is_sparse else tiny_model)

    assert len(losses(distilled("", " \n", "?", " ".join(read(TRAIN)[0].document.words)))) == 6
    assert "the teacher finds no coreference" in distilled("", "?").err


def test_labels_of_version_1_are_read():
    ((document, targets, _),) = label.read_labels(str(FIXTURES / "labels-1"))
    assert [document.words[head] for head in targets.heads[targets.probabilities > 0.5]] == [
        *("Ada", "Tom", "She", "him", "Tom", "he")
    ]
    assert targets.link_probabilities.sum(1) == pytest.approx(1)


def test_what_is_held_out_may_not_be_labelled(distil, tmp_path):
    (tmp_path / "c.yaml").write_text(
        json.dumps({"fine_tuning": {"held_out": [{"files": str(TRAIN)}]}})
    )
    result = distil("--config", "c.yaml")
    assert result.status == 2 and "is held out, but its text is also trained on" in result.err


def test_run_trains_again_for_other_unlabelled_text(coref, tiny_encoder, tmp_path):
    settings = {"train": str(TRAIN), "dev": str(DEV), "encoder": str(tiny_encoder), "epochs": 1}
    teaching = {"teacher": "fast", "unlabelled": "texts.jsonl"}
    (tmp_path / "c.yaml").write_text(json.dumps(settings | teaching))
    assert "model-labelled" in coref("run", "c.yaml", "--out", "out").err
    assert "reusing model.coref" in coref("run", "c.yaml", "--out", "out").err
    (tmp_path / "texts.jsonl").write_text(json.dumps({"text": TEXT}))
    assert "made from other data" in coref("run", "c.yaml", "--out", "out").err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "Give annotated INPUT"),
        ([TRAIN, "--teacher", "fast"], "needs both --teacher and --unlabelled"),
        (["--unlabelled", "texts.jsonl"], "needs both --teacher and --unlabelled"),
        ([*TEACHING, "--from", "fast"], "only a model with an encoder learns from a teacher"),
        ([*TEACHING, "--approach", "tree"], "only a sparse model has approach"),
    ],
)
def test_what_cannot_be_distilled_is_refused(coref, flags, message):
    result = coref("train", "--out", "m", *flags)
    assert result.status == 2 and message in result.err, result.err


def test_a_whole_model_needs_no_other_file_to_predict_or_go_on(coref, tiny_encoder, tmp_path):
    folder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    options = "--encoder", folder, "--config", "whole.yaml", "--epochs", 6
    afresh, *_ = losses(coref("train", TRAIN, *options, "--out", "m"))
    shutil.rmtree(folder)
    model = trained(tmp_path / "m")
    assert model.weights["shapes"].any() and model.description.learning_rate == 2e-4
    assert_as_in_pytorch(model, None)
    assert coref("predict", SAMPLE / "paragraph.txt", "--model", "m", "--show").status == 0
    (going_on,) = losses(coref("train", TRAIN, "--from", "m", "--epochs", 1, "--out", "next"))
    after = trained(tmp_path / "next")
    assert going_on < 0.8 * afresh and after.encoder not in (b"", model.encoder)
    assert after.description.learning_rate == 2e-4
    other = coref("train", TRAIN, "--from", "m", "--encoder", tiny_encoder, "--out", "other")
    assert other.status == 2 and "holds its own encoder" in other.err


def test_packing_keeps_nearly_each_weight_in_a_byte(tiny_encoder):
    random = np.random.default_rng(0)
    weights = {"map": random.standard_normal((400, 500), np.float32), "bias": np.float32([1e-6, 9])}
    weights["map"][0] *= 1000
    data = packed(weights, tiny_encoder)
    assert len(data) < 1.3 * weights["map"].size
    with unpacked(data) as folder:
        found = safetensors.numpy.load_file(folder / hub.WEIGHTS)
    assert np.abs(found["map"] - weights["map"])[1:].max() < 0.02
    assert np.array_equal(found["bias"], weights["bias"]) and found.keys() == weights.keys()


@pytest.mark.slow
def test_the_default_student_is_small_and_predicts_without_the_extra(
    coref, train_extra, tmp_path, monkeypatch
):
    assert coref("train", *TEACHING, "--epochs", 1, "--out", "m").status == 0
    model = trained(tmp_path / "m")
    assert model.description.encoder.name == STUDENT and (tmp_path / "m").stat().st_size < 30e6
    assert_as_in_pytorch(model, None)
    monkeypatch.setattr(hub, "find_spec", lambda name: None)
    monkeypatch.delattr(hub, "_from_hub")
    assert coref("predict", SAMPLE / "paragraph.txt", "--model", "m", "--show").status == 0
