"""However a job ends, it says so in a line and leaves nothing but what --resume needs."""

import os
import subprocess

import pytest

from tests.corpora import SAMPLE
from tests.pipelines.launching import AT_A_TERMINAL

PROCESSES = "--workers=2", "--direct_running_mode=multi_processing"
THREADS = "--workers=2", "--direct_running_mode=multi_threading"
PLUGIN = """
import ctypes, os, signal, time

DRIVER = int(os.environ.setdefault("DRIVER", str(os.getpid())))

def sending(name):
    def feature(document, mention):
        os.kill(DRIVER, getattr(signal, name))
        time.sleep(30)
    return feature

ctrl_c, hang_up = sending("SIGINT"), sending("SIGHUP")

def ctrl_c_in_a_callback(document, mention):
    ctypes.CFUNCTYPE(None)(lambda: ctrl_c(document, mention))()  # as when a kernel compiles
    time.sleep(30)

def killed(document, mention):
    os.kill(os.getpid(), signal.SIGKILL)

def broken(document, mention):
    raise ImportError("a library is missing")
"""


@pytest.mark.parametrize(
    ("feature", "where", "message"),
    [
        ("ctrl_c_in_a_callback", (), "interrupted"),
        ("ctrl_c", ("--runner=DirectRunner", "--workers=1"), "interrupted"),
        ("ctrl_c", THREADS, "interrupted"),
        ("hang_up", PROCESSES, "interrupted"),
        ("killed", PROCESSES, "a worker process died with status -9"),
        ("broken", PROCESSES, "a library is missing"),
    ],
)
def test_a_job_that_stops_gives_one_message_and_leaves_no_file(tmp_path, feature, where, message):
    (tmp_path / "stops.py").write_text(PLUGIN)
    (tmp_path / "c.yaml").write_text(f"mention_features: ['stops:{feature}']")
    (tmp_path / "tmp").mkdir()
    environment = os.environ | {"TMPDIR": str(tmp_path / "tmp"), "PYTHONDONTWRITEBYTECODE": "1"}
    options = "--config", "c.yaml", "--plugin", "stops", *where

    for command in ("train", "prepare"):
        done = subprocess.run(
            [*AT_A_TERMINAL, command, SAMPLE / "dev.conll", "--out", "new/out", *options],
            **{"cwd": tmp_path, "env": environment, "capture_output": True, "text": True},
        )
        lines = [line for line in done.stderr.splitlines() if line and "Compiling" not in line]
        assert done.returncode == 1 and len(lines) == 1 and message in lines[0], done.stderr
        assert {path.name for path in tmp_path.rglob("*")} == {"stops.py", "c.yaml", "tmp"}
