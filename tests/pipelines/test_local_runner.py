import io
import os
import pty
import shutil
import signal
import socket
import subprocess
import sys
import termios
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import apache_beam as beam
import psutil
import pytest
from apache_beam.runners.portability.fn_api_runner import worker_handlers

from coref_lib.documents.batches import Batch, Step
from coref_lib.runtime.errors import JobError
from coref_pipelines.flows import Flow
from coref_pipelines.io.files.json_values import read_value, write_value
from coref_pipelines.io.work.progress import Progress
from coref_pipelines.runners import runner as runner_module
from coref_pipelines.runners.runner import open_runner
from coref_schemas.settings import Settings
from tests.corpora import SAMPLE


class SlowToEncode:
    def __init__(self, number):
        self.number = number

    def __reduce__(self):
        time.sleep(0.005)
        return int, (self.number,)


def on_a_worker(function, mode):
    with open_runner(Settings(workers=2)) as runner:
        result = runner.scratch("result")
        with runner.pipeline(runner.ledger("", 0), mode) as pipeline:
            (
                pipeline
                | beam.Create([os.getpid()])
                | "Run" >> beam.Map(function)
                | beam.Map(partial(write_value, result))
            )
        return read_value(result, object)


def test_a_dead_worker_fails_the_job_and_leaves_no_process():
    with pytest.raises(JobError, match="died with status -9"):
        on_a_worker(lambda _: os.kill(os.getpid(), signal.SIGKILL), "multi_processing")
    assert not [child for child in psutil.Process().children() if "worker" in str(child.cmdline())]


def test_a_free_worker_takes_the_tasks_that_a_busy_one_has_not_begun(tmp_path):
    def work(task: int) -> Batch[int]:
        (tmp_path / str(task)).touch(exist_ok=False)
        for _ in range(600 * (task == 0)):  # the first lasts until all have been begun
            if len(list(tmp_path.iterdir())) == 6:
                return Batch("", [100])
            time.sleep(0.05)
        return Batch("", [task])

    with open_runner(Settings(workers=2)) as runner:
        flow = Flow(list(range(6)), [Step("Work", work)], runner.ledger("", 0), 1 << 30, int, int)
        assert runner.run(flow) == 100 + sum(range(6))


@pytest.mark.parametrize("mode", ["multi_threading", "multi_processing"])
def test_a_local_run_listens_on_loopback_only(mode):
    def listening(driver):
        sockets = psutil.Process(driver).net_connections()
        return [s.laddr.ip.removeprefix("::ffff:") for s in sockets if s.status == "LISTEN"]

    assert {*on_a_worker(listening, mode)} == {"127.0.0.1"}


def test_a_job_runs_even_without_loopback(tmp_path):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rn", "true"]).returncode:
        pytest.skip("no network namespace can be made here")
    for name in ("a.txt", "b.txt"):  # one text alone would need no workers
        (tmp_path / name).write_text("Tom Baker said that he was tired.\n\n" * 4000)
    command = Path(sys.executable).with_name("coref"), "predict", tmp_path, "--show"
    done = subprocess.run(["unshare", "-rn", *command, "--workers=2"], capture_output=True)
    assert done.returncode == 0 and b"[he]#1" in done.stdout and b"loopback" in done.stderr


def test_a_stream_into_a_shuffle_is_never_flushed_in_mid_element(monkeypatch):
    """Beam's timer, here made to fire at once, would cut these elements in two."""
    monkeypatch.setattr(worker_handlers, "DATA_BUFFER_TIME_LIMIT_MS", 1)
    with open_runner(Settings(workers=2)) as runner:
        result = runner.scratch("result")
        with runner.pipeline(runner.ledger("", 0), "multi_threading") as pipeline:
            slow = pipeline | beam.Create(range(50)) | beam.Map(lambda n: (0, SlowToEncode(n)))
            groups = slow | beam.GroupByKey() | beam.MapTuple(lambda _, numbers: sorted(numbers))
            groups | beam.Map(partial(write_value, result))
        assert read_value(result, object) == list(range(50))


def test_a_terminal_shows_what_workers_report(monkeypatch):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    os.set_blocking(screen, False)
    shown, deadline = b"", time.monotonic() + 30
    with open(terminal, "w") as stderr:
        monkeypatch.setattr(sys, "stderr", stderr)
        with (progress := Progress("Working", 10, "doc")).shown():
            progress.advance(4)
            while b"40%" not in shown and time.monotonic() < deadline:
                time.sleep(0.1)
                with suppress(BlockingIOError):
                    shown += os.read(screen, 4096)
    assert b"Working:  40%" in shown


@pytest.mark.parametrize("mode", ["multi_threading", "multi_processing"])
def test_local_workers_use_no_proxy(tmp_path, mode):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{closed.getsockname()[1]}"
        variables = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
        command = Path(sys.executable).with_name("coref"), "convert", SAMPLE / "dev.conll"
        done = subprocess.run(
            [*command, "--out", tmp_path / "a.jsonl", "--workers=2", "--direct_running_mode", mode],
            env=variables | {"http_proxy": proxy, "https_proxy": proxy},
            capture_output=True,
            timeout=200,
        )
    assert done.returncode == 0, done.stderr


def test_the_default_workers_are_within_a_containers_limit(monkeypatch):
    limit, exists, opened = "/sys/fs/cgroup/cpu.max", os.path.exists, open

    def open_or_limit(path, *arguments, **options):
        return (
            io.StringIO("100000 100000") if path == limit else opened(path, *arguments, **options)
        )

    monkeypatch.setattr(os.path, "exists", lambda path: path == limit or exists(path))
    monkeypatch.setattr("builtins.open", open_or_limit)
    with open_runner(Settings()) as runner:
        assert runner.workers == 1


def test_native_windows_is_refused_with_the_way_out(coref, monkeypatch):
    monkeypatch.setattr(runner_module, "sys", SimpleNamespace(platform="win32"))
    refused = coref("predict", SAMPLE / "paragraph.txt", "--show")
    assert refused.status == 2 and "WSL" in refused.err
