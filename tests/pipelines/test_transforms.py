import json

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pytest
from apache_beam.testing.util import assert_that, equal_to

from coref_lib.formats.rows import Columns
from coref_lib.learning.mixing import RANGE, Change
from coref_pipelines.io.files import storage
from coref_pipelines.io.inputs.model_files import ModelFile
from coref_pipelines.runners import runner
from coref_pipelines.transforms.add_syntax import AddSyntax
from coref_pipelines.transforms.dead_letters import ErrorHandler
from coref_pipelines.transforms.mix import MixChanges
from coref_pipelines.transforms.resolve import Resolve
from coref_pipelines.transforms.user_rows import FromRows
from tests.corpora import SAMPLE

TRAIN, DEV = SAMPLE / "train.conll", SAMPLE / "dev.conll"


def test_stages_in_the_wrong_order_are_refused_before_anything_runs():
    errors, rows = ErrorHandler(), beam.Pipeline("FnApiRunner") | beam.Create(["Hi."])
    parsed = rows | FromRows(Columns(), errors) | AddSyntax(None, errors)
    with pytest.raises(beam.typehints.TypeCheckError, match="Prepared"):
        parsed | Resolve(ModelFile(None), errors)


def test_mixing_by_range_equals_adding_whole_changes():
    rng, size = np.random.default_rng(0), 3 * RANGE + 7

    def change(steps):
        slots = np.unique([0, RANGE - 1, *rng.integers(0, RANGE, 5000), 2 * RANGE, size - 1])
        return Change(slots, rng.integers(-(1 << 50), 1 << 50, (len(slots), 3)), steps, 1)

    changes = list(map(change, (3, 4, 5)))
    whole = sum(changes, Change.zero())
    parts = [(number, part.to_arrow()) for number, part in whole.by_range(size)]
    assert Change.of_ranges([Change.from_arrow(p) for _, p in parts]).to_arrow() == whole.to_arrow()
    with beam.Pipeline("FnApiRunner") as pipeline:
        keyed = pipeline | beam.Create([part for c in changes for part in c.by_range(size)])
        mixed = keyed | beam.CombinePerKey(MixChanges())
        assert_that(mixed | beam.MapTuple(lambda n, part: (n, part.to_arrow())), equal_to(parts))


def test_scratch_files_are_arrow_or_json(coref, tmp_path, monkeypatch):
    kinds, move = set(), storage.move

    def note_kind(source, target):
        if target.startswith(str(tmp_path / "scratch")):
            data = storage.read(source)
            if target.endswith(".arrow"):
                (pa.ipc.open_file if "/records/" in target else pa.ipc.open_stream)(data).read_all()
            else:
                json.loads(data)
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
    assert kinds == {"examples", "changes", "value", "pairs", "analysis"}


@pytest.mark.parametrize(("small_job", "pipelines"), [(4 << 20, 0), (100, 3)])
def test_one_rule_says_which_jobs_run_on_beam(coref, tmp_path, monkeypatch, small_job, pipelines):
    wait, jobs = runner._wait_for, []
    monkeypatch.setattr(runner, "SMALL_JOB", small_job)
    monkeypatch.setattr(runner, "_wait_for", lambda job: (jobs.append(job), wait(job)))
    assert coref("convert", DEV, "--out", tmp_path / "p", "--workers=1").status == 0
    assert coref("score", DEV, tmp_path / "p", "--workers=1").status == 0
    assert len(jobs) == pipelines
