import json
import shutil

from tests.corpora import FIXTURES, SAMPLE, weights

OLD = FIXTURES / "version-1"


def test_records_and_a_model_of_version_1_still_open(coref, tmp_path):
    out = tmp_path / "p.conll"
    result = coref("predict", OLD / "prepared", "--model", OLD / "model.coref", "--out", out)
    assert result.status == 0, result.err
    assert out.read_text() == (OLD / "predicted.conll").read_text()


def test_a_checkpoint_of_version_1_is_resumed(coref, tmp_path):
    shutil.copytree(OLD / "checkpoint", tmp_path / "m.partial")
    (tmp_path / "c.yaml").write_text("hash_bits: 12")
    train = "train", OLD / "prepared", "--config", tmp_path / "c.yaml", "--out", tmp_path / "m"
    assert "Resuming after epoch 2" in coref(*train, "--resume").err
    assert weights(tmp_path / "m") == weights(OLD / "model.coref")


def test_trials_of_version_1_are_not_trained_again(coref, tmp_path):
    out, dev = shutil.copytree(OLD / "tuned", tmp_path / "tuned"), SAMPLE / "dev.conll"
    settings = f"train: {dev}\ndev: {dev}\nfeatures: classic\nepochs: 2\nhash_bits: 12\n"
    (tmp_path / "c.yaml").write_text(settings + "tune: {grid: {cost.false_new: [0, 200]}}")
    (out / "results.json").unlink()
    result = coref("tune", tmp_path / "c.yaml", "--out", out)
    assert result.status == 0, result.err
    # A trial that ran again would have taken another number of seconds.
    for kept in (OLD / "tuned").rglob("*.*"):
        assert (out / kept.relative_to(OLD / "tuned")).read_text() == kept.read_text()
    assert len(list((out / "trials").iterdir())) == 2


def test_records_whose_texts_are_now_read_otherwise_give_no_false_offsets(coref):
    for command, have_entities in (("predict", 4), ("convert", 0)):
        done = coref(command, OLD / "prepared-texts", "--out", "-")
        rows = [json.loads(line) for line in done.out.splitlines()]
        assert [row["id"] for row in rows] == ["faq", "key", "page", "talk"]
        assert sum("entities" in row for row in rows) == have_entities
        assert any(row["clusters"] for row in rows) and rows[2]["text"].startswith("---")
        for row in rows:
            for mention in (m for entity in row.get("entities", ()) for m in entity["mentions"]):
                assert row["text"][mention["start"] : mention["end"]] == mention["text"]
