"""Local workers as copies of the driver, which saves each of them seconds of importing.

A copy is safe only while the driver has one thread and has not used gRPC, so copies are made once,
before a command's first pipeline. Once they are used up, a worker is a new process.
"""

import gc
import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

from . import worker

_may_fork = False
_spares: list["Copy"] = []


class Copy:
    """As much of `subprocess.Popen` as the local runner uses."""

    def __init__(self) -> None:
        theirs, self._pipe = os.pipe()
        self._status: int | None = None
        self._waiting = threading.Lock()
        sys.stdout.flush()
        self._pid = os.fork()
        if not self._pid:
            try:
                _become_a_worker(theirs)
            finally:
                os._exit(0)
        os.close(theirs)

    def start(self, variables: dict[str, str]) -> None:
        with suppress(BrokenPipeError):  # it has died, as whoever waits for it will find
            os.write(self._pipe, json.dumps(variables).encode() + b"\n")

    def wait(self) -> int:
        with self._waiting:
            if self._status is None:
                self._status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
        return self._status

    def kill(self) -> None:
        if self._status is None:
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGKILL)

    def communicate(self) -> None:
        os.close(self._pipe)
        self.wait()


def _become_a_worker(pipe: int) -> None:
    os.setsid()  # Ctrl-C is for the driver
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)
    os.dup2(pipe, 0)
    os.closerange(3, os.sysconf("SC_OPEN_MAX"))  # other workers' pipes, and the driver's locks
    with open(0, closefd=False) as orders:
        if line := orders.readline():
            os.environ.update(json.loads(line))
            worker.main()


def allow() -> None:
    """For the command line alone: in someone else's program, anything may have happened before."""
    global _may_fork
    _may_fork = sys.platform == "linux"


def fork_spares(count: int) -> None:
    global _may_fork
    if _may_fork and threading.active_count() == 1:
        gc.freeze()  # a copy's collector then leaves alone all that it inherits
        _spares.extend(Copy() for _ in range(count))
    _may_fork = False


def start_worker(variables: dict[str, str]) -> Copy | subprocess.Popen[bytes]:
    if _spares:
        _spares[-1].start(variables)
        return _spares.pop()
    # -P keeps the modules in a user's working folder from shadowing installed ones.
    command = [sys.executable, "-P", "-m", "coref_pipelines.runners.worker"]
    environment = os.environ | variables
    return subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, start_new_session=True)
