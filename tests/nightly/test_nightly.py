import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from junitparser import JUnitXml

from tests.corpora import FIXTURES, ROOT, SAMPLE
from tests.nightly.nights import CONFIG, set_up, write

COREF = Path(sys.executable).with_name("coref")


def runs(folder):
    return [json.loads(p.read_text()) for p in sorted(folder.glob("history/runs/*/run.json"))]


def failures(folder):
    (suite,) = JUnitXml.fromfile(str(folder / "history/junit.xml"))
    return [case.name for case in suite if not (case.is_passed or case.is_skipped)]


def test_six_nights(coref, tmp_path):
    nightly, response = set_up(tmp_path), tmp_path / "response.jsonl"
    write(response, names=4)
    first, unchanged = coref(*nightly), coref(*nightly)
    assert (first.status, unchanged.status) == (0, 0) and "no baseline" in first.out
    assert "+0.00 against the baseline (p = 1.000); 0 new errors, 0 fixed" in unchanged.out
    write(response)
    improved = coref(*nightly)
    assert improved.status == 0 and "0 new errors, 12 fixed" in improved.out
    write(response, pronouns_in=["news"])
    for _ in range(2):
        assert coref(*nightly).status == 4
        summary = (tmp_path / "history/summary.md").read_text()
        assert "dev, genre=fiction, he/she: 0 → 16 errors" in summary and "news" not in summary
        assert failures(tmp_path) == ["dev, genre=fiction: he/she links F1 may drop by at most 5"]
    write(tmp_path / "key.jsonl", documents=14)
    changed = coref(*nightly)
    assert changed.status == 0 and "cannot be compared, since the evaluation data" in changed.out
    ids = [run["id"] for run in runs(tmp_path)]
    assert [run["baseline"] for run in runs(tmp_path)] == [None, *ids[:3], ids[2], ids[2]]
    rows = pq.read_table(sorted(tmp_path.glob("history/runs/*/scores.parquet"))).to_pylist()
    whole = [r for r in rows if (r["slice"], r["name"], r["measure"]) == ("", "conll", "f1")]
    assert [row["status"] for row in whole] == ["passed"] * 3 + ["failed"] * 2 + ["passed"]
    scored = json.loads(coref("score", tmp_path / "key.jsonl", response, "--json").out)
    assert whole[-1]["value"] == pytest.approx(scored["conll_f1"])


def test_accepting_pinning_and_retention(coref, tmp_path):
    nightly = set_up(tmp_path, "  keep: 1\n")
    coref(*nightly)
    (good,) = runs(tmp_path)
    write(tmp_path / "response.jsonl", pronouns_in=["news"])
    assert [coref(*nightly).status for _ in range(2)] == [4, 4]
    assert [run["status"] for run in runs(tmp_path)] == ["passed", "failed"]
    assert coref(*nightly, "--accept").status == 0 and runs(tmp_path)[-1]["status"] == "accepted"
    (tmp_path / "nightly.yaml").write_text(CONFIG)
    assert coref(*nightly).status == 0
    (tmp_path / "nightly.yaml").write_text(f"{CONFIG}  baseline: {good['id']}")
    assert coref(*nightly).status == 4
    (tmp_path / "nightly.yaml").write_text(f"{CONFIG}singletons: drop")
    assert "the metric settings changed" in coref(*nightly).out


def test_a_missing_or_stale_response_fails_and_a_broken_job_is_told_apart(coref, tmp_path):
    nightly, response = set_up(tmp_path), tmp_path / "response.jsonl"
    os.utime(response, (0, time.time() - 25 * 3600))
    stale = coref(*nightly, "--accept")
    assert stale.status == 4 and "25.0 hours old" in stale.out
    write(response, documents=15)
    assert "it lacks 'd15'" in coref(*nightly, "--accept").out
    response.unlink()
    assert coref(*nightly).status == 4
    response.write_text('{"id": "d0", "sentences": 3}')
    assert coref(*nightly).status == 2 and failures(tmp_path) == ["the job ran"]
    assert [run["status"] for run in runs(tmp_path)] == ["failed"] * 3
    (tmp_path / "nightly.yaml").write_text("nightly: {flor: 1}")
    assert (
        coref(*nightly).status == 2
        and "nightly.yaml:1" in (tmp_path / "history/summary.md").read_text()
    )


@pytest.mark.parametrize(
    ("gate", "status"),
    [
        ("{slice: genre=poetry, floor: 1}", 4),
        ("{slice: author, floor: 1}", 4),
        ("{category: it/they, floor: 100}", 0),
        ("{metric: muc, measure: recall, floor: 99}", 4),
        ("{metric: muc, measure: precision, floor: 100}", 0),
        ("{max_drop: 0}", 4),
        ("{max_drop: 0, significant: true}", 0),
        ("{metric: muc}", 2),
        ("{flor: 50}", 2),
    ],
)
def test_gates_when_one_link_is_lost(coref, tmp_path, gate, status):
    nightly = set_up(tmp_path)
    coref(*nightly)
    write(tmp_path / "response.jsonl", names=15)
    (tmp_path / "nightly.yaml").write_text(f"{CONFIG}    - {gate}")
    assert coref(*nightly).status == status


def test_overlapping_and_killed_runs_leave_a_sound_history(coref, tmp_path):
    nightly = set_up(tmp_path)
    together = [subprocess.Popen([COREF, *nightly], stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [process.wait() for process in together] == [0, 0, 0]
    assert runs(tmp_path)[-1]["id"] in (tmp_path / "history/summary.md").read_text()
    before = runs(tmp_path)
    with subprocess.Popen([COREF, *nightly]) as doomed:
        while not list(tmp_path.glob("history/unfinished/*/sets")) and doomed.poll() is None:
            time.sleep(0.002)
        doomed.kill()
    assert doomed.returncode == -9 and runs(tmp_path) == before and len(before) == 3
    assert coref(*nightly).status == 0 and runs(tmp_path)[-1]["baseline"] == before[-1]["id"]


def test_the_bundled_model_and_a_training_config_are_candidates(coref, tmp_path):
    out = "--out", tmp_path / "history"
    assert coref("nightly", ROOT / "configs/nightly.yaml", *out).status == 0
    (tmp_path / "train.yaml").write_text(f"train: {SAMPLE / 'train.conll'}\nepochs: 1")
    plan = f"sets: {{sample: {SAMPLE / 'dev.conll'}}}, candidate: {{train: train.yaml}}"
    (tmp_path / "n.yaml").write_text(f"nightly: {{{plan}}}")
    assert "against the baseline" in coref("nightly", tmp_path / "n.yaml", *out).out
    assert len({run["fingerprints"]["model"] for run in runs(tmp_path)} - {None}) == 2


def test_a_history_of_version_1_still_serves_as_the_baseline(coref, tmp_path):
    shutil.copytree(FIXTURES / "version-1/nightly", tmp_path / "history")
    result = coref(*set_up(tmp_path))
    assert result.status == 0 and "0 new errors, 12 fixed" in result.out


@pytest.mark.parametrize(("pronouns_in", "status"), [((), 0), (("news",), 4)])
@pytest.mark.parametrize("gate", ["floor: 100", "floor: 100, measure: precision"])
def test_a_gate_on_a_category_fails_only_by_its_errors(coref, tmp_path, gate, pronouns_in, status):
    nightly = set_up(tmp_path, f"    - {{category: he/she, {gate}}}\n")
    write(tmp_path / "key.jsonl", pronouns_in=())
    write(tmp_path / "response.jsonl", pronouns_in=pronouns_in)
    assert coref(*nightly).status == status


def test_links_that_were_never_made_are_no_errors_of_precision(coref, tmp_path):
    nightly = set_up(tmp_path, "    - {category: he/she, measure: precision, floor: 100}\n")
    write(tmp_path / "response.jsonl", pronouns_in=())
    assert coref(*nightly).status == 0
