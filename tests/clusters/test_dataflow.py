import json
import shutil
import subprocess
import sys

import pytest

from coref_pipelines.io.files import storage
from tests.corpora import ROOT, SAMPLE, unavailable, weights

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


@pytest.mark.slow
def test_each_job_is_submitted_whole_and_gives_the_local_result(coref, tmp_path):
    if not storage.can_reach("gs"):
        unavailable("the extra [gcp] is not installed")
    source = tmp_path / "source"  # building the package writes into its folder
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "out", "*.egg-info"))
    dev, model, predicted = (f"gs://bucket/{name}" for name in ("dev.conll", "model", "p.conll"))
    options = "--shards", "4", "--epochs", "3"
    commands = [
        ["prepare", "gs://bucket/train.conll", "--out", "gs://bucket/prepared"],
        ["train", "gs://bucket/prepared", "--out", model, *options],
        ["predict", dev, "--model", model, "--out", predicted],
        ["score", dev, predicted],
        ["analyze", dev, predicted, "--out", "gs://bucket/report"],
        ["predict", str(SAMPLE / "dev.conll"), "--out", "gs://bucket/never"],
        ["train", dev, "--out", "local.coref"],
    ]
    config = str(source / CONFIG.relative_to(ROOT))
    plan = {
        "objects": {name: str(SAMPLE / name) for name in ("train.conll", "dev.conll")},
        "commands": [[*command, "--config", config, *PLACE] for command in commands],
        "downloads": {"model": str(tmp_path / "remote")},
        "report": str(tmp_path / "report.json"),
    }
    (tmp_path / "plan.json").write_text(json.dumps(plan))
    command = sys.executable, "-m", "tests.clusters.mock_google", tmp_path / "plan.json"
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["refused"] == []
    assert [ran["status"] for ran in report["ran"]] == [0, 0, 0, 0, 0, 2, 2], done.stderr
    assert [len(ran["jobs"]) for ran in report["ran"]] == [1, 4, 1, 2, 3, 0, 0]
    for job in (job for ran in report["ran"] for job in ran["jobs"]):
        assert job["size"] + len(json.dumps(job["request"])) < 1_000_000
        assert {"coref_lib/models/english.coref", "pipelines/runners/worker.py"} <= {*job["files"]}
        assert "gs://bucket/tmp/coref-" in job["code"]
        # Beam echoes every option, and so this one, which only the driver reads.
        request = json.dumps(job["request"]).replace(f"{source}/configs/runners/../../setup.py", "")
        for local in (str(tmp_path), str(SAMPLE), "/tmp/coref-"):
            assert local not in job["code"].replace("gs://bucket/tmp/", "")
            assert local not in request.replace("/bucket/tmp/", "")
    coref("train", SAMPLE / "train.conll", "--out", tmp_path / "local", *options)
    assert weights(tmp_path / "remote") == weights(tmp_path / "local")
