"""`coref-worker`: what a Flink TaskManager starts under `--environment_type=PROCESS`.

Beam's own program for this comes only in its container images.
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
import venv
from pathlib import Path
from typing import NoReturn

from coref_lib.runtime import plugins
from coref_lib.runtime.errors import InputError

from .. import beam_internals
from ..io.files import storage
from ..io.work.failures import recording
from .local_workers import bypass_proxy, collect_garbage_rarely
from .shipping import FAILURE, PACKAGES, PLUGINS, SHIPPED


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--id", required=True)
    parser.add_argument("--provision_endpoint", required=True)
    parser.add_argument("--installed_in", help=argparse.SUPPRESS)
    given, _ = parser.parse_known_args()
    bypass_proxy()
    collect_garbage_rarely()
    own = Path(given.installed_in or tempfile.mkdtemp(prefix="coref-worker-"))
    signal.signal(signal.SIGTERM, lambda *_: _exit(own))
    threading.Thread(target=_exit_with, args=[os.getppid(), own], daemon=True).start()
    try:
        experiments = beam_internals.provision(given.id, given.provision_endpoint)
        if (scratch := experiments.get(SHIPPED)) and not given.installed_in:
            with recording(storage.join(scratch, FAILURE)):
                _fetch(scratch, own)
                _install_and_start_again(own)
        sys.path.append(str(own / PACKAGES))  # for --files_to_stage
        plugins.search_folders(str(own / PLUGINS))
        beam_internals.run_worker()
    finally:
        shutil.rmtree(own, ignore_errors=True)


def _exit_with(parent: int, own: Path) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    _exit(own)


def _exit(own: Path) -> NoReturn:
    shutil.rmtree(own, ignore_errors=True)
    os._exit(1)


def _fetch(scratch: str, own: Path) -> None:
    for part in (PACKAGES, PLUGINS):
        for path in storage.whole_files_in(storage.join(scratch, part)):
            storage.concatenate([path], str(own / path[len(scratch) + 1 :]))


def _install_and_start_again(own: Path) -> None:
    """If there are packages: in an environment on top of this one, which stays as it is."""
    packages = own / PACKAGES
    if not (wanted := beam_internals.pip_arguments(packages)):
        return
    venv.create(environment := own / "environment", symlinks=True)
    inner = sysconfig.get_path("purelib", "venv", {"base": str(environment)})
    outer = [path for path in sys.path if path.endswith("-packages")]
    lines = (f"import site; site.addsitedir({path!r})\n" for path in outer)
    Path(inner, "outer.pth").write_text("".join(lines))
    python = str(environment / "bin/python")
    pip = [python, "-m", "pip", "install", "--disable-pip-version-check", "--find-links", "."]
    done = subprocess.run([*pip, *wanted], cwd=packages, capture_output=True, text=True)
    if done.returncode:
        last = done.stderr.strip().rpartition("\n")[2]
        raise InputError(f"a worker could not install the job's packages: {last}")
    program = f"from {__name__} import main; main()"
    os.execv(python, [python, "-P", "-c", program, *sys.argv[1:], f"--installed_in={own}"])
