"""Wherever publishing stops, either nothing has changed or the same command finishes the job."""

import errno
import json
import os
import re
import shutil
from functools import partial
from itertools import count
from pathlib import Path

import pytest

from coref_pipelines.io.files import storage
from coref_pipelines.io.outputs import extras
from coref_pipelines.io.outputs.destinations import Destinations
from coref_pipelines.io.outputs.publishing import Publication
from coref_pipelines.io.outputs.shards import ShardWriter
from coref_pipelines.io.work import unfinished
from coref_pipelines.jobs import train_sparse
from tests.corpora import SAMPLE

FILES = "predict rows.jsonl --out o/p.jsonl --table o/t.csv --brat o/brat"
FOLDER = "predict rows.jsonl --out o/p --mentions o/p/m.parquet"
TEXTS = "predict rows.jsonl --texts o/texts --entities o/e.jsonl --group-by call"
DISK_FULL = partial(OSError, errno.ENOSPC, os.strerror(errno.ENOSPC))


class Killed(BaseException):
    pass


@pytest.fixture(autouse=True)
def rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("o").mkdir()
    write_rows("Ann fed her cat.")
    Path("c.yaml").write_text("{max_rejected: 1, hash_bits: 12, epochs: 1, features: classic}")
    broken = "#begin document (x)\nx 0 0 Oh no\n#end document\n"
    Path("key.conll").write_text(broken + (SAMPLE / "dev.conll").read_text())


def write_rows(text):
    rows = [{"id": text[:3], "call": 1, "text": text}, {"id": "bad", "call": 1, "text": 5}]
    Path("rows.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def outputs(with_work=True):
    paths = (p for p in Path("o").rglob("*") if with_work or ".partial" not in str(p))
    return {str(path): path.is_file() and path.read_bytes() for path in paths}


def stop_at(step, failure, patch):
    """At that change to the disk, counted from the start of publishing. Returns what was reached.

    After a kill no change happens any more, and so nothing is cleaned up.
    """
    steps, reached, staging = [], [], Publication.staging

    def stopping(change):
        def changed(*arguments, **options):
            if steps and next(steps[0]) == step:
                reached.append(step)
                raise failure()
            if reached and failure is Killed:
                raise Killed
            return change(*arguments, **options)

        return changed

    def begin(*arguments):
        steps.append(count())
        return staging(*arguments)

    patch.setattr(Publication, "staging", begin)
    patch.setattr(shutil, "move", stopping(shutil.move))
    for name in ("remove", "unlink", "rmdir"):
        change = getattr(os, name)
        patch.setattr(os, name, only_among_outputs(stopping(change), change))
    return reached


def only_among_outputs(changed, change):
    def chosen(path, **options):
        is_among = Path(path).absolute().is_relative_to(Path("o").absolute()) and not options
        return (changed if is_among else change)(path, **options)

    return chosen


def stopped(coref, command, step, failure):
    """What it said, or None if it had ended before that step."""
    with pytest.MonkeyPatch.context() as patch:
        reached = stop_at(step, failure, patch)
        try:
            said = coref(*command).err
        except Killed:
            said = ""
    return said if reached else None


def assert_names_only_what_exists(said):
    for path in re.findall(r"/[^\s'\";]*\.partial[^\s'\";]*", said):
        assert Path(path).exists(), said


@pytest.mark.parametrize(
    ("line", "failure", "again"),
    [
        (FILES, Killed, "--resume"),
        (FILES + " --overwrite", DISK_FULL, "--resume"),
        (FOLDER, Killed, "--resume"),
        (FOLDER, KeyboardInterrupt, ""),
        (FOLDER + " --overwrite", Killed, "--resume"),
        (TEXTS, Killed, ""),
        ("convert key.conll --out o/c.jsonl", Killed, ""),
        ("convert key.conll --out o/c --overwrite", KeyboardInterrupt, ""),
        ("prepare rows.jsonl --out o/p", Killed, ""),
        ("train key.conll --out o/m", Killed, "--resume"),
    ],
)
def test_a_stop_at_any_step_of_publishing(coref, line, failure, again):
    command = *line.split(), "--config", "c.yaml"
    if "--overwrite" in command:
        write_rows("Bob lost his hat.")
        coref(*command)
        write_rows("Ann fed her cat.")
    shutil.copytree("o", "before")
    before = outputs()
    assert coref(*command).status == 3
    wanted = outputs()
    for step in count():
        shutil.rmtree("o")
        shutil.copytree("before", "o")
        if (said := stopped(coref, command, step, failure)) is None:
            break
        assert_names_only_what_exists(said)
        if failure is not Killed:
            assert outputs(with_work=False) in (before, wanted), step
        if outputs() != wanted:
            result = coref(*command, *again.split())
            assert result.status == 3 and outputs() == wanted, (step, result.err)
            assert_names_only_what_exists(result.err)
    assert step > 8


def killed_once_published(coref, line, path):
    command = *line.split(), "--config", "c.yaml"
    for step in count():
        shutil.rmtree("o")
        Path("o").mkdir()
        assert stopped(coref, command, step, Killed) is not None
        if any(Path().glob(path)):
            return command


def test_resuming_spares_files_that_the_job_did_not_write(coref):
    command = killed_once_published(coref, FILES, "o/t.csv")
    for path in map(Path, ("o/p.jsonl", "o/t.csv", "o/brat/Ann.txt", "o/p.jsonl.rejected.jsonl")):
        if was_published := path.exists():
            path.rename("kept")
        path.write_bytes(theirs := b"x" * (Path("kept").stat().st_size if was_published else 1))
        refused = coref(*command, "--resume")
        assert refused.status == 2 and "--overwrite" in refused.err and path.read_bytes() == theirs
        Path("kept").replace(path) if was_published else path.unlink()
    assert coref(*command, "--resume").status == 3


@pytest.mark.parametrize("is_deleted", [False, True])
def test_shards_that_had_moved_are_made_again_only_if_they_are_gone(coref, is_deleted):
    command = killed_once_published(coref, FOLDER, "o/p/documents/*")
    if is_deleted:
        shutil.rmtree("o/p")
    assert ("Resuming: 0 of" in coref(*command, "--resume").err) != is_deleted
    assert "Ann fed" in next(Path("o/p/documents").iterdir()).read_text()


def test_a_file_that_appears_while_the_job_runs_is_spared(coref, monkeypatch):
    deliver = Destinations.deliver

    def meanwhile(*arguments):
        Path("o/t.csv").write_text("mine")
        deliver(*arguments)

    monkeypatch.setattr(Destinations, "deliver", meanwhile)
    assert coref(*FILES.split(), "--config", "c.yaml").status == 2
    assert outputs(with_work=False) == {"o/t.csv": b"mine"}


def test_a_stop_while_printing_is_resumed(coref, monkeypatch):
    command = *FOLDER.split(), "--show", "--config", "c.yaml"
    with monkeypatch.context() as patch:
        patch.setattr(extras, "print_shards", lambda _: 1 / 0)
        assert "--resume continues" in coref(*command).err
    resumed = coref(*command, "--resume")
    assert "Resuming: 0 of" in resumed.err and "[her]#1" in resumed.out
    assert outputs() == outputs(with_work=False)


def test_work_that_was_half_discarded_is_not_gone_on_from(coref, monkeypatch):
    command, remove = (*FILES.split(), "--config", "c.yaml"), storage.remove

    def killed_after_the_shards(path):
        remove(path)
        if path.endswith("/output"):
            raise Killed

    with monkeypatch.context() as patch:
        patch.setattr(Destinations, "deliver", lambda *_: 1 / 0)
        coref(*command)
        patch.setattr(unfinished, "sorted", lambda names, key: ["output"], raising=False)
        patch.setattr(storage, "remove", killed_after_the_shards)
        with pytest.raises(Killed):
            coref(*command)
    assert coref(*command, "--resume").status == 3 and "Ann fed" in Path("o/p.jsonl").read_text()


@pytest.mark.parametrize("where", [[], ["--runner=DirectRunner"]])
@pytest.mark.parametrize("out", ["-", "o/new/p.jsonl"])
def test_an_error_names_no_folder_that_has_gone(coref, monkeypatch, out, where):
    def store(self, *_):
        raise OSError(errno.ENOSPC, "No space left on device", f"{self.folder}/documents/shard")

    monkeypatch.setattr(ShardWriter, "store", store)
    result = coref("predict", "rows.jsonl", "--out", out, "--config", "c.yaml", *where)
    assert result.status == 1 and "No space left" in result.err and ".partial" not in result.err
    assert Path(re.search(r"work in (/[^'\"]*)", result.err)[1]).is_dir()


def test_resuming_is_advised_only_where_it_works(coref, monkeypatch):
    monkeypatch.setattr(extras, "print_shards", lambda _: 1 / 0)
    monkeypatch.setattr(train_sparse, "calibrate", lambda *_: 1 / 0)
    Path("r.yaml").write_text("{train: key.conll, dev: key.conll}")
    for line in ("predict rows.jsonl --out -", "run r.yaml --out o/run"):
        result = coref(*line.split(), "--config", "c.yaml")
        assert result.status == 1 and "--resume" not in result.err


@pytest.mark.parametrize("order", [1, -1])
def test_brat_takes_an_id_that_is_also_anothers_folder(coref, order):
    ids = "x x.txt/y X.ANN/y manifest.json/y annotation.conf/y a.partial/y x.txt/y.ann/z é e\u0301"
    rows = [{"id": id, "text": f"Text {n}."} for n, id in enumerate(ids.split())]
    for some in (rows[::order], rows[:1], rows[1:2], rows[::-order]):
        Path("rows.jsonl").write_text("\n".join(map(json.dumps, some)))
        assert coref("predict", "rows.jsonl", "--brat", "o/b", "--overwrite").status == 0
        found = coref("convert", "o/b", "--out", "-").out.splitlines()
        assert {json.loads(line)["text"] for line in found} == {row["text"] for row in some}
        assert len({name.casefold() for name in outputs()}) == len(outputs())


def test_texts_take_a_name_that_is_also_anothers_folder(coref):
    Path("rows.jsonl").write_text('{"id": "x", "text": "One."}')
    for name in ("in/x.txt/y.txt", "in/manifest.json/y.txt", "in/Sub/a.txt", "in/sub/b.txt"):
        storage.write(name, b"Another.")
    assert coref("predict", "rows.jsonl", "in", "--texts", "o").status == 0
    assert {name for name, content in outputs().items() if content} == {
        *("o/x.txt", "o/x.txt-2/y.txt", "o/manifest.json", "o/manifest.json-2/y.txt"),
        *("o/Sub/a.txt", "o/sub/b.txt"),
    }
