"""The history is the list of finished runs: the folders in runs/ that have their scores.

Nothing in it is ever changed, and the scores are written last, so runs need no lock.
A job that broke leaves a file in broken/, which only the dashboard reads.
"""

import re
import uuid
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from coref_lib.nightly import messages
from coref_lib.nightly.outcome import Run, figures_in, run_as_json, run_from_json, scores_table
from coref_lib.report.dashboard import dashboard_assets, dashboard_page
from coref_lib.runtime.errors import InputError, as_text, quoted
from coref_schemas import NIGHTLY_VERSION
from coref_schemas.records import NIGHTLY_DOCUMENTS, NIGHTLY_SCORES

from ..files import storage
from ..files.json_values import write_json
from ..files.storage import WORK
from ..files.tables import join_tables, read_table, write_table

_MARK, _SCORES = "nightly.json", "scores.parquet"
_TIME = "%Y-%m-%dT%H%M%S.%f"
_ID = re.compile(r"\d{4}-\d\d-\d\dT\d{6}\.\d{3}Z-[0-9a-f]{4}")
_ABANDONED_AFTER = timedelta(days=7)
_RUNS_SHOWN = 180


def _now() -> datetime:
    return datetime.now(UTC)


def _stamp(time: datetime) -> str:
    return time.strftime(_TIME)[:-3]


def new_run() -> Run:
    started = _now()
    return Run(f"{_stamp(started)}Z-{uuid.uuid4().hex[:4]}", started.isoformat())


class History:
    def __init__(self, folder: str) -> None:
        self.folder = storage.absolute(folder)
        if storage.is_file(self.folder):
            raise InputError("this is a file; name a folder to write", folder)
        if not storage.is_file(self / _MARK):
            files = {file.path for file in storage.files_at(self.folder)}
            if self / _MARK not in files and any(not p.endswith(WORK) for p in files):
                raise InputError(
                    "this folder holds files that are not part of a nightly history", folder
                )
            storage.make_folder(self.folder)
            write_json({"version": NIGHTLY_VERSION}, self / _MARK)

    def __truediv__(self, name: str) -> str:
        return storage.join(self.folder, name)

    def _ids(self, pattern: str) -> list[str]:
        paths = storage.matching(self / pattern)
        found = {file.path[len(self.folder) :].split("/")[2] for file in paths}
        return sorted(filter(_ID.fullmatch, {name.removesuffix(".json") for name in found}))

    def finished(self) -> list[str]:
        """From the oldest to the latest."""
        return self._ids(f"runs/*/{_SCORES}")

    def _broken(self) -> list[str]:
        return self._ids("broken/*.json")

    def read(self, id: str) -> Run:
        run = run_from_json(storage.read(path := self / f"runs/{id}/run.json"), path)
        run.figures = figures_in(read_table(self / f"runs/{id}/{_SCORES}", NIGHTLY_SCORES))
        return run

    def _read_broken(self, ids: list[str]) -> list[Run]:
        runs = []
        for path in (self / f"broken/{id}.json" for id in ids):
            with suppress(FileNotFoundError, InputError):
                runs.append(run_from_json(storage.read(path), path))
        return runs

    def _read_all(self, ids: list[str], skip_damaged: bool = False) -> list[Run]:
        """Without those that another run's retention removes meanwhile."""
        runs = []
        for id in ids:
            try:
                runs.append(self.read(id))
            except (OSError, InputError):
                if not skip_damaged and storage.is_file(self / f"runs/{id}/{_SCORES}"):
                    raise
        return runs

    def baseline(self, pinned: str | None) -> Run | None:
        finished = self.finished()
        if pinned is not None:
            if pinned not in finished:
                raise InputError(
                    f"the baseline {quoted(pinned)} is not a run in this history", self / "runs"
                )
            return self.read(pinned)
        earlier = (run for id in reversed(finished) for run in self._read_all([id]))
        return next((run for run in earlier if run.can_be_baseline), None)

    def workplace(self, run: Run) -> str:
        """On a local disk, a run moves into the history in one step."""
        return self / f"{'runs' if storage.is_remote(self.folder) else 'unfinished'}/{run.id}"

    def record(self, run: Run, documents: list[str]) -> None:
        """`documents` are the paths of each set's table of them."""
        folder = self.workplace(run)
        write_json(run_as_json(run), storage.join(folder, "run.json"))
        _write_messages(run, folder)
        join_tables(documents, storage.join(folder, "documents.parquet"), NIGHTLY_DOCUMENTS)
        write_table(scores_table(run), storage.join(folder, _SCORES))
        if not storage.is_remote(folder):
            storage.move(folder, self / f"runs/{run.id}")

    def prune(self, keep: int | None, spared: Collection[str | None]) -> None:
        """All but the latest runs and those spared, and what killed runs left long ago."""
        finished = self.finished()
        for id in finished[: -(keep or len(finished))]:
            if id not in spared:
                with suppress(FileNotFoundError):
                    storage.remove(self / f"runs/{id}/{_SCORES}")
                    storage.remove(self / f"runs/{id}")
        for id in self._broken():
            if keep and len(finished) >= keep and id < finished[-keep]:
                with suppress(FileNotFoundError):
                    storage.remove(self / f"broken/{id}.json")
        place = "runs" if storage.is_remote(self.folder) else "unfinished"
        for id in {*self._ids(f"{place}/*")} - {*self.finished()}:
            if id < _stamp(_now() - _ABANDONED_AFTER):
                with suppress(FileNotFoundError):
                    storage.remove(self / f"{place}/{id}")
        abandoned = (_now() - _ABANDONED_AFTER).timestamp()
        strays = storage.matching(self / f"*{WORK}")
        storage.remove_files([file.path for file in strays if file.modified < abandoned])

    def show_latest(self, skip_damaged: bool = False) -> None:
        """Write the files at the top; again, if another run ended meanwhile."""
        shown = None
        while shown != (ended := (self.finished(), self._broken())):
            finished, broken = shown = ended
            runs = self._read_all(finished[-_RUNS_SHOWN:], skip_damaged)
            runs += self._read_broken(broken[-_RUNS_SHOWN:])
            if runs := sorted(runs, key=lambda run: run.id)[-_RUNS_SHOWN:]:
                for name, content in dashboard_assets():
                    storage.write(self / name, content)
                storage.write(self / "index.html", dashboard_page(runs).encode())
                _write_messages(runs[-1], self.folder)


def record_error(folder: str, error: str) -> None:
    """In a history, yesterday's files must not pass for tonight's."""
    with suppress(OSError, InputError):
        if storage.is_file(storage.join(folder, _MARK)):
            history = History(folder)
            run = replace(new_run(), status="broken", error=as_text(error))
            _write_messages(run, folder)  # first, since the disk may be what broke
            write_json(run_as_json(run), history / f"broken/{run.id}.json")
            history.show_latest(skip_damaged=True)


def _write_messages(run: Run, folder: str) -> None:
    storage.write(storage.join(folder, "junit.xml"), messages.junit(run))
    storage.write(storage.join(folder, "summary.md"), messages.markdown(run).encode())
