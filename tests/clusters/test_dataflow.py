import gzip
import json
import subprocess
import sys
from importlib.metadata import version
from random import Random

import pytest

from coref_pipelines.io.files import storage
from tests.corpora import ROOT, SAMPLE, unavailable, weights
from tests.manual.following import blocks_of

CONFIG = ROOT / "configs/runners/dataflow.yaml"
PLACE = "--project", "p-123456", "--region", "r", "--temp_location", "gs://bucket/tmp"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            ("--runner", "DataflowRunner"),
            "set --project; set --region; set --temp_location to a gs",
        ),
        (("--config", CONFIG, *PLACE, "--setup_file", "absent.py"), "absent.py does not exist"),
        (("--config", CONFIG, *PLACE, "--staging_location", "/tmp"), "--staging_location to a gs"),
        (("--config", CONFIG, *PLACE), "install the extra"),
    ],
)
def test_what_is_missing_is_refused_before_anything_starts(coref, monkeypatch, options, message):
    monkeypatch.setattr(storage, "can_reach", lambda name: False)
    result = coref("prepare", "gs://bucket/a", "--out", "gs://bucket/b", *options)
    assert result.status == 2 and message in result.err


def against_the_mock(folder, objects, commands, downloads):
    """What each command did, and all that they said. They run in the folder, not the checkout."""
    if not storage.can_reach("gs"):
        unavailable("the extra [gcp] is not installed")
    plan = {"objects": objects, "commands": commands, "downloads": downloads}
    (folder / "plan.json").write_text(json.dumps(plan, default=str))
    command = sys.executable, "-m", "tests.clusters.mock_google", folder / "plan.json"
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    report = json.loads((folder / "report.json").read_text())
    assert report["refused"] == []
    return report["ran"], done.stderr


@pytest.mark.slow
def test_each_job_is_submitted_whole_and_gives_the_local_result(coref, tmp_path):
    (tmp_path / "own.py").touch()
    dev, model, predicted = (f"gs://bucket/{name}" for name in ("dev.conll", "model", "p.conll"))
    options = "--shards", "4", "--epochs", "3"
    commands = [
        ["prepare", "gs://bucket/train.conll", "--out", "gs://bucket/prepared"],
        ["train", "gs://bucket/prepared", "--out", model, *options],
        ["predict", dev, "--model", model, "--out", predicted],
        ["score", dev, predicted],
        ["analyze", dev, predicted, "--out", "gs://bucket/report"],
        ["predict", SAMPLE / "dev.conll", "--out", "gs://bucket/never"],
        ["train", dev, "--out", "local.coref"],
    ]
    commands = [[*command, "--config", CONFIG, "--plugin", "own", *PLACE] for command in commands]
    objects = {name: SAMPLE / name for name in ("train.conll", "dev.conll")}
    ran, said = against_the_mock(tmp_path, objects, commands, ["model"])
    assert [each["status"] for each in ran] == [0, 0, 0, 0, 0, 2, 2], said
    assert [len(each["jobs"]) for each in ran] == [1, 4, 1, 2, 2, 0, 0]
    assert "job 4: https://console.cloud.google.com/dataflow/jobs/r/4?project=p-123456" in said
    for job in (job for each in ran for job in each["jobs"]):
        assert job["size"] + len(request := json.dumps(job["request"])) < 1_000_000
        ours = "coref_lib/models/english.coref", "coref_pipelines/runners/runner.py"
        assert {*ours, "own.py"} <= job["files"].keys()
        assert f"Requires-Dist: gcsfs=={version('gcsfs')}" in "".join(job["files"].values())
        assert "gs://bucket/tmp/coref-" in job["code"]
        for local in (str(tmp_path), str(SAMPLE), "/tmp/coref-"):
            assert local not in job["code"].replace("gs://bucket/tmp/", "")
        assert str(tmp_path) not in request and str(ROOT) not in request
    coref("train", SAMPLE / "train.conll", "--out", tmp_path / "local", *options)
    assert weights(tmp_path / "model") == weights(tmp_path / "local")


@pytest.mark.slow
def test_the_guide(tmp_path):
    blocks = blocks_of(ROOT / "docs/guides/clusters.md")
    config, commands = (block for block in blocks if "dataflow" in block.file + block.text)
    (tmp_path / config.file).write_text(config.text)
    command = commands.text.splitlines()[-1].split()[1:]
    objects = {"texts/story.txt": SAMPLE / "story.txt"}
    (ran,), said = against_the_mock(tmp_path, objects, [command], [])
    assert (ran["status"], len(ran["jobs"])) == (0, 1), said


@pytest.mark.slow
def test_workers_forked_after_the_driver_used_cloud_storage_use_it_too(coref, tmp_path):
    processes = "--workers=2", "--direct_running_mode=multi_processing"
    predict = "predict", "gs://bucket/dev.conll", "--out", "gs://bucket/p.conll", *processes
    objects = {"dev.conll": SAMPLE / "dev.conll"}
    (ran,), said = against_the_mock(tmp_path, objects, [predict], ["p.conll"])
    assert ran["status"] == 0, said
    coref("predict", SAMPLE / "dev.conll", "--out", tmp_path / "local.conll")
    assert (tmp_path / "p.conll").read_bytes() == (tmp_path / "local.conll").read_bytes()


@pytest.mark.slow
def test_an_object_that_the_store_decompresses_is_read_whole(tmp_path):
    lines = (
        json.dumps({"id": n, "sentences": [[Random(n).randbytes(400).hex()]]}) for n in range(2000)
    )
    (tmp_path / "a.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    convert = "convert", "gs://bucket/transcoded/a.jsonl", "--out", "gs://bucket/b.jsonl"
    objects = {"transcoded/a.jsonl": tmp_path / "a.gz"}
    (ran,), said = against_the_mock(tmp_path, objects, [convert], ["b.jsonl"])
    assert ran["status"] == 0, said
    found = map(json.loads, (tmp_path / "b.jsonl").read_text().splitlines())
    assert [document["id"] for document in found] == [*range(2000)]
