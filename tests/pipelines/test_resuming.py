import json
import os
import shutil
import signal
import subprocess
import time
from functools import wraps
from pathlib import Path

import psutil
import pytest

from coref_pipelines.io.inputs import finding
from coref_pipelines.io.outputs.destinations import Destinations
from coref_pipelines.io.outputs.shards import ShardWriter
from coref_pipelines.jobs import epochs, predict
from coref_schemas import VERSION
from tests.corpora import SAMPLE, read, weights
from tests.pipelines.launching import AT_A_TERMINAL, coref_after

TRAIN, DEV = SAMPLE / "train.conll", SAMPLE / "dev.conll"
# Stops for ever in the middle of the third epoch, if a file named "stall" exists.
STALLING = """
import pathlib, time
from coref_lib.approaches.antecedents import Antecedents

class Stalling(Antecedents):
    def learn(self, example, start, end, learner):
        paths = map(pathlib.Path, ("stall", "m.partial/epochs/0002.json"))
        if learner.clock[0] > 20 and all(path.exists() for path in paths):
            pathlib.Path("stalled").touch()
            time.sleep(600)
        super().learn(example, start, end, learner)
"""


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_training_stopped_in_mid_epoch_resumes_to_the_same_weights(
    coref, tmp_path, monkeypatch, stop
):
    monkeypatch.chdir(tmp_path)
    Path("stalling.py").write_text(STALLING)
    Path("stall").touch()
    options = "--approach", "stalling:Stalling", "--plugin", "stalling", "--shards", "2"
    train = "train", TRAIN, "--dev", DEV, "--epochs", "4", *options
    workers = "--workers=2", "--direct_running_mode=multi_processing"
    process = psutil.Popen(
        [*AT_A_TERMINAL, *train, "--out", "m", *workers],
        stderr=subprocess.PIPE,
        text=True,
    )
    wait_for(lambda: Path("stalled").exists() or process.poll())
    children = process.children(recursive=True)
    process.send_signal(stop)
    messages = process.communicate(timeout=60)[1]
    wait_for(lambda: not any(c.is_running() and c.status() != "zombie" for c in children))
    assert children and not Path("m").exists()
    assert stop == signal.SIGKILL or (
        "--resume continues" in messages and "interrupted" in messages
    )
    Path("stall").unlink()
    assert "other 'seed'" in coref(*train, "--out", "m", "--resume", "--seed", 1).err
    assert "other training data" in coref("train", DEV, *train[2:], "--out", "m", "--resume").err
    assert "Resuming after epoch 2" in coref(*train, "--out", "m", "--resume").err
    coref(*train, "--out", "unbroken")
    assert Path("m").read_bytes() == Path("unbroken").read_bytes()
    assert not Path("m.partial").exists()


def test_several_epochs_in_one_graph_give_the_same_model(coref, tmp_path):
    for count in (1, 3):
        (tmp_path / "c.yaml").write_text(f"epochs_per_job: {count}\nepochs: 4\nshards: 2")
        options = "--config", tmp_path / "c.yaml", "--runner", "DirectRunner"
        coref("train", TRAIN, "--dev", DEV, *options, "--out", tmp_path / f"{count}")
    assert weights(tmp_path / "1") == weights(tmp_path / "3")


@pytest.mark.parametrize(
    ("name", "options"), [("out", ["--runner=DirectRunner"]), ("out.conll", [])]
)
def test_predict_redoes_only_unfinished_shards(coref, tmp_path, monkeypatch, name, options):
    monkeypatch.setattr(finding, "SMALLEST_SPLIT", 9000)
    write, written = ShardWriter.write, []

    @wraps(write)
    def fill_the_disk(self, batch):
        written.append(batch.name)
        if len(written) == 4:
            raise OSError(28, "No space left on device")
        return write(self, batch)

    monkeypatch.setattr(ShardWriter, "write", fill_the_disk)
    predict = "predict", TRAIN, "--out", tmp_path / name, *options
    failed = coref(*predict)
    assert failed.status == 1 and "No space left" in failed.err and not (tmp_path / name).exists()
    assert "other input files" in coref("predict", DEV, *predict[2:], "--resume").err
    resumed = coref(*predict, "--resume")
    assert resumed.status == 0 and len(written) == len(set(written)) + 1
    unbroken = coref("predict", TRAIN, "--out", tmp_path / f"whole-{name}")
    assert resumed.out.split(" to ")[0] == unbroken.out.split(" to ")[0]
    texts = [[r.source.text for r in read(tmp_path / n)] for n in (name, f"whole-{name}")]
    assert texts[0] == texts[1] and len(os.listdir(tmp_path)) == 2


def test_a_write_that_the_system_refuses_leaves_no_output(tmp_path):
    limited = coref_after("resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))")
    command = *limited, "convert", TRAIN, "--out", tmp_path / "out.conll"
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and "File too large" in done.stderr
    assert len(done.stderr.splitlines()) == 1 and not os.listdir(tmp_path)


@pytest.fixture
def stopped(coref, tmp_path, monkeypatch):
    """A prediction that failed once all shards were done. The first of them has a rejection."""
    monkeypatch.setattr(finding, "SMALLEST_SPLIT", 30_000)
    (tmp_path / "in").write_text(
        "#begin document (x)\nx 0 0 Oh no\n#end document\n" + TRAIN.read_text()
    )
    predict = "predict", tmp_path / "in", "--out", tmp_path / "p.conll"
    with monkeypatch.context() as patch:
        patch.setattr(Destinations, "deliver", lambda *_: 1 / 0)
        assert coref(*predict).status == 1
    return *predict, "--resume"


@pytest.mark.parametrize("left", [0, 1])
def test_a_shard_is_finished_only_if_its_dead_letters_were_written(coref, stopped, tmp_path, left):
    if left:
        shutil.rmtree(tmp_path / "p.conll.partial/rejected")
    resumed = coref(*stopped)
    assert resumed.status == 3 and f"Resuming: {left} of " in resumed.err
    assert json.loads((tmp_path / "p.conll.rejected.jsonl").read_text())["line"] == 2
    assert len(read(tmp_path / "p.conll")) == 12


def test_the_unfinished_work_of_another_release_is_refused(coref, stopped, tmp_path):
    state = tmp_path / "p.conll.partial/unfinished.json"
    state.write_text(state.read_text().replace(VERSION, "0.1.0"))
    refused = coref(*stopped)
    assert refused.status == 2 and "other software; leave out --resume" in refused.err


def test_a_prediction_begun_with_spacy_goes_on_with_it(coref, spacy, tmp_path, monkeypatch):
    """As the first release began it: with no --parser."""
    monkeypatch.chdir(tmp_path)
    command = "predict", SAMPLE / "paragraph.txt", "--out", "p.jsonl"
    with monkeypatch.context() as patch:
        patch.setattr(predict, "parser_to_use", lambda *_: "spacy")
        patch.setattr(Destinations, "deliver", lambda *_: 1 / 0)
        assert coref(*command).status == 1
    assert coref(*command, "--resume", "--parser", "builtin").status == 2
    resumed = coref(*command, "--resume")
    assert resumed.status == 0 and "Resuming: 0 of " in resumed.err


def test_training_begun_with_spacy_goes_on_with_it(coref, spacy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    coref("convert", DEV, "--out", "words.jsonl")
    command = "train", "words.jsonl", "--epochs", 2
    coref(*command, "--parser", "spacy", "--out", "whole")
    with monkeypatch.context() as patch:
        patch.setattr(epochs, "best_epoch", lambda *_: 1 / 0)
        assert coref(*command, "--parser", "spacy", "--out", "m").status == 1
    assert "Resuming after epoch 1" in coref(*command, "--out", "m", "--resume").err
    assert weights(Path("m")) == weights(Path("whole"))


def test_a_classic_model_is_trained_again_once_folds_are_asked_for(coref, tmp_path):
    config, out = tmp_path / "c.yaml", tmp_path / "out"
    config.write_text(f"train: {TRAIN}\ntest: {DEV}\nepochs: 1\nfeatures: classic\n")
    assert coref("run", config, "--out", out).status == 0
    config.write_text(config.read_text() + "calibration_folds: 2")
    assert "Calibrating" in coref("run", config, "--out", out, "--overwrite").err


def test_a_rerun_reuses_the_stages_that_still_hold(coref, tmp_path):
    config, out = tmp_path / "c.yaml", tmp_path / "out"
    config.write_text(f"train: {TRAIN}\ndev: {DEV}\nepochs: 1")
    first = coref("run", config, "--out", out)
    (out / "mine.txt").write_text("mine")
    again = coref("run", config, "--out", out)
    assert again.out == first.out and again.err.count("reusing") == 5
    config.write_text(f"train: {TRAIN}\ndev: {DEV}\nepochs: 2")
    refused = coref("run", config, "--out", out)
    assert refused.status == 2 and "--overwrite" in refused.err and (out / "manifest.json").exists()
    assert coref("run", config, "--out", out, "--overwrite").err.count("reusing") == 2
    assert (out / "mine.txt").read_text() == "mine"
