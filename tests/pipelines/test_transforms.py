import json

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pytest

from coref_lib.documents.batches import Step
from coref_lib.formats.files import Columns
from coref_lib.formats.raw_text.rows import read_elements
from coref_lib.learning.mixing import RANGE, Change
from coref_lib.models.kinds import ModelFile
from coref_lib.steps import resolving_steps
from coref_pipelines.io.files import storage
from coref_pipelines.io.work.checkpoints import StoredChange, store_changes
from coref_pipelines.runners import runner
from coref_pipelines.transforms.epoch import MixByRange
from coref_pipelines.transforms.stage import ErrorHandler, Stage
from tests.corpora import SAMPLE

TRAIN, DEV = SAMPLE / "train.conll", SAMPLE / "dev.conll"


def test_stages_in_the_wrong_order_are_refused_before_anything_runs():
    errors, rows = ErrorHandler(), beam.Pipeline("FnApiRunner") | beam.Create(["Hi."])
    parse, _, link, *_ = resolving_steps(ModelFile("fast"))
    parsed = rows | Stage(Step("Read", read_elements, Columns()), errors) | Stage(parse, errors)
    with pytest.raises(beam.typehints.TypeCheckError, match="Prepared"):
        parsed | Stage(link, errors)


def test_a_stage_without_annotations_is_told_what_it_lacks():
    def shout(batch, times: int) -> str: ...

    with pytest.raises(TypeError, match="shout must annotate its element and its result"):
        (
            beam.Pipeline("FnApiRunner")
            | beam.Create([1])
            | Stage(Step("Shout", shout, 2), ErrorHandler())
        )


def test_mixing_by_range_equals_adding_whole_changes(tmp_path):
    rng, size = np.random.default_rng(0), 3 * RANGE + 7

    def change(steps):
        slots = np.unique([0, RANGE - 1, *rng.integers(0, RANGE, 5000), 2 * RANGE, size - 1])
        return Change(slots, rng.integers(-(1 << 50), 1 << 50, (3, len(slots))), steps, 1)

    changes = list(map(change, (3, 4, 5)))
    stored = [store_changes([*c.by_range(size)], f"{tmp_path}/{c.steps}") for c in changes]
    with beam.Pipeline("FnApiRunner") as pipeline:
        parts = pipeline | beam.Create([keyed for each in stored for keyed in enumerate(each)])
        parts | MixByRange(f"{tmp_path}/mixed", ErrorHandler())
    mixed = [StoredChange(str(path), 0).read() for path in sorted(tmp_path.glob("mixed/*"))]
    whole = sum(changes, Change.zero())
    assert [(part.steps, part.shards) for part in mixed] == [(12, 3)] * 4
    assert np.array_equal(np.hstack([part.slots for part in mixed]), whole.slots)
    assert np.array_equal(np.hstack([part.values for part in mixed]), whole.values)


def test_scratch_files_are_arrow_or_json(coref, tmp_path, monkeypatch):
    kinds, move = set(), storage.move

    def note_kind(source, target):
        if target.startswith(str(tmp_path / "scratch")):
            data = storage.read(source)
            if target.endswith(".arrow"):
                pa.ipc.open_file(data).read_all()
            else:
                for line in data.splitlines() if "/links/" in target else [data]:
                    json.loads(line)
            kinds.add(target.split("/")[len(tmp_path.parts) + 2].partition("-")[0])
        move(source, target)

    monkeypatch.setattr(storage, "move", note_kind)
    on_beam = "--runner=DirectRunner", "--temp_location", tmp_path / "scratch"
    for command in (
        ("train", TRAIN, "--dev", DEV, "--shards", 2, "--epochs", 1, "--out", tmp_path / "m"),
        ("predict", DEV, "--out", tmp_path / "p"),
        ("analyze", DEV, tmp_path / "p", "--out", tmp_path / "report"),
    ):
        result = coref(*command, *on_beam)
        assert result.status == 0, result.err
    assert kinds == {"examples", "changes", "tasks", "result", "pairs", "analysis"}


@pytest.mark.parametrize(("small_job", "pipelines"), [(4 << 20, 0), (100, 3)])
def test_one_rule_says_which_jobs_run_on_beam(coref, tmp_path, monkeypatch, small_job, pipelines):
    wait, jobs = runner._wait_for, []
    monkeypatch.setattr(runner, "SMALL_JOB", small_job)
    monkeypatch.setattr(runner, "_wait_for", lambda job: (jobs.append(job), wait(job)))
    assert coref("convert", DEV, "--out", tmp_path / "p", "--workers=1").status == 0
    assert coref("score", DEV, tmp_path / "p", "--workers=1").status == 0
    assert len(jobs) == pipelines


def test_a_row_without_the_text_column_is_empty_and_gets_a_warning():
    with pytest.warns(UserWarning, match="some rows have no 'text'"):
        (record,) = read_elements([{"body": "Ann left."}], Columns()).items
    assert record.document.raw_text == ""
