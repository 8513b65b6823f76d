import os
import pty
import signal
import subprocess
import sys
import termios
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from coref_pipelines.io.work.progress import progress_bar
from coref_pipelines.runners.runner import JobError, open_runner
from coref_schemas.settings import Settings
from tests.corpora import SAMPLE

COREF = Path(sys.executable).with_name("coref")


def on_a_worker(function, mode):
    import apache_beam as beam

    with open_runner(Settings(workers=2)) as runner:
        return runner.compute(lambda p: p | beam.Create([os.getpid()]) | beam.Map(function), mode)


def test_a_dead_worker_fails_the_job_and_leaves_no_process():
    with pytest.raises(JobError, match="died with status -9"):
        on_a_worker(lambda _: os.kill(os.getpid(), signal.SIGKILL), "multi_processing")
    assert not [child for child in psutil.Process().children() if "worker" in str(child.cmdline())]


@pytest.mark.parametrize("mode", ["multi_threading", "multi_processing"])
def test_a_local_run_listens_on_loopback_only(mode):
    def listening(driver):
        sockets = psutil.Process(driver).net_connections()
        return {s.laddr.ip.removeprefix("::ffff:") for s in sockets if s.status == "LISTEN"}

    assert on_a_worker(listening, mode) == {"127.0.0.1"}


def test_a_users_own_packages_do_not_shadow_ours(tmp_path):
    for name in ("pipelines", "schemas", "configs"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text("raise SystemExit(9)")
    mode = "--workers=2", "--direct_running_mode=multi_processing"
    command = [COREF, "prepare", SAMPLE / "dev.conll", "--out", "out", *mode]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_terminal_shows_what_workers_report(monkeypatch):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    os.set_blocking(screen, False)
    shown, deadline = b"", time.monotonic() + 30
    with open(terminal, "w") as stderr:
        monkeypatch.setattr(sys, "stderr", stderr)
        with progress_bar("Working", 10, "doc") as progress:
            progress.advance(4)
            while b"40%" not in shown and time.monotonic() < deadline:
                time.sleep(0.1)
                with suppress(BlockingIOError):
                    shown += os.read(screen, 4096)
    assert b"Working:  40%" in shown
