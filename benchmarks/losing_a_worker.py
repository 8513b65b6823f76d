"""100 million words through `fast`, with a worker killed on the way."""

import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil
import pyarrow.parquet as pq

from benchmarks.harness import COREF, FAST, Bench, coref, peak_of, write_texts
from benchmarks.plain_text import texts_in

_ROOT = Path(__file__).parents[1]
_COPIES = 101  # of the million words
_KILLED_AFTER = 300  # batches, of about 2,000
Processes = Callable[[psutil.Process], dict[str, psutil.Process]]  # from the driver, by name


class _Job:
    def __init__(self, bench: Bench, processes: Processes, victim: str) -> None:
        self._folder, self._texts = bench.folder, texts_in(bench.corpora)
        self._processes, self._victim = processes, victim
        self._rows = write_texts(bench.folder / "rows.jsonl", self._texts * _COPIES)
        self._out, self._peaks = bench.folder / "table.parquet", Counter[str]()
        one = write_texts(bench.folder / "one.jsonl", self._texts)
        run = coref("predict", one, *FAST, "--table", bench.folder / "one.parquet", "--overwrite")
        self._words, self._began = run.words * _COPIES, time.perf_counter()

    def run(self, *options: object) -> int:
        """The first run loses the victim."""
        command = COREF, "predict", self._rows, *FAST, "--table", self._out, "--overwrite", *options
        driver = psutil.Popen(list(map(str, command)))
        while driver.poll() is None:
            with suppress(psutil.Error, OSError, IndexError):
                processes = {"driver": driver} | self._processes(driver)
                self._peaks |= Counter({name: peak_of(it.pid) for name, it in processes.items()})
                done = self._victim and len([*self._folder.glob("*.partial/**/receipts/*")])
                if done and done >= _KILLED_AFTER:
                    processes[self._victim].kill()
                    print(f"killed {self._victim} after {done} batches and {self._seconds():.0f} s")
                    self._victim = ""
            time.sleep(1)
        return driver.wait()

    def _seconds(self) -> float:
        return time.perf_counter() - self._began

    def report(self) -> None:
        """Each row must be there once, in order, with what its text gets in an undisturbed job."""
        seconds, count = self._seconds(), 0
        print(f"{self._words:,} words in {seconds:.0f} s, {self._words / seconds:,.0f} a second")
        print(*(f"{name} {size / 1e6:,.0f} MB" for name, size in self._peaks.items()), sep=", ")
        one = pq.read_table(self._folder / "one.parquet").drop_columns("id")
        for rows in pq.ParquetFile(self._out).iter_batches(1000):
            ids = rows["id"].to_pylist()
            expected = one.take([number % len(one) for number in ids]).combine_chunks()
            is_same = rows.drop_columns("id").equals(expected.to_batches()[0])
            if ids != list(range(count, count + len(ids))) or not is_same:
                sys.exit(f"the rows from {count:,} on are not as they should be")
            count += len(ids)
        if self._victim or count != _COPIES * len(self._texts):
            sys.exit(f"{count:,} rows were written, or no worker was killed")
        print(f"{count:,} rows, each once and as in an undisturbed job", flush=True)
        self._out.unlink()


def local_workers(bench: Bench) -> None:
    """100 million words. The job fails with its worker, and `--resume` finishes it."""

    def workers(driver: psutil.Process) -> dict[str, psutil.Process]:
        return {f"worker {number}": it for number, it in enumerate(driver.children(), 1)}

    job = _Job(bench, workers, "worker 1")
    print("status", job.run(), "and then", job.run("--resume"))
    job.report()


def flink(bench: Bench) -> None:
    """100 million words on deploy/flink/cluster.sh, which restarts the job by itself."""
    home, script = bench.folder / "flink", _ROOT / "deploy/flink/cluster.sh"
    variables = os.environ | {"COREF_FLINK_HOME": str(home), "PYTHON": sys.executable}

    def daemons(_: psutil.Process) -> dict[str, psutil.Process]:
        found = {}
        for file in home.glob("*.pid"):
            with suppress(psutil.NoSuchProcess):
                found[file.stem] = daemon = psutil.Process(int(file.read_text()))
                found |= {f"{file.stem}'s worker {it.pid}": it for it in daemon.children()}
        return {name: it for name, it in found.items() if it.status() != psutil.STATUS_ZOMBIE}

    subprocess.run([script, "start"], check=True, env=variables)
    try:
        job = _Job(bench, daemons, "taskmanager-1")
        config = _ROOT / "configs/runners/flink.yaml"
        print("status", job.run("--config", config, "--temp_location", bench.folder))
    finally:
        subprocess.run([script, "stop"], check=True, env=variables)
    job.report()
