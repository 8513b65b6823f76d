"""Local worker processes, which end as soon as their driver does.

A copy of the driver saves seconds of importing, but is safe only while the driver has one thread
and has not used gRPC. So copies are made once, before a command's first pipeline.
"""

import gc
import json
import logging
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

from coref_lib.runtime import plugins

_may_fork = False
_spares: list["Copy"] = []


def collect_garbage_rarely() -> None:
    """Documents are many small objects without cycles, and looking through them takes time."""
    gc.set_threshold(500_000, 20, 20)


def bypass_proxy() -> None:
    """gRPC sends even calls to this machine through `http_proxy`. Workers inherit the change."""
    given = os.environ.get("no_grpc_proxy", os.environ.get("no_proxy", ""))  # noqa: SIM112
    hosts = dict.fromkeys([*filter(None, given.split(",")), "localhost", "127.0.0.1", "::1"])
    os.environ.update(no_grpc_proxy=",".join(hosts))


def _exit_with_driver() -> None:
    os.read(0, 1)  # the driver holds the other end, and writes no more
    os._exit(1)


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
            main()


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
    command = [sys.executable, "-P", "-m", "coref_pipelines.runners.local_workers"]
    environment = os.environ | variables
    return subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, start_new_session=True)


def main() -> None:
    collect_garbage_rarely()
    threading.Thread(target=_exit_with_driver, daemon=True).start()
    plugins.search_folders()
    if not os.environ.get("COREF_DEBUG"):
        logging.disable()  # a failure reaches the driver with its traceback
    from ..beam_internals import run_worker, without_printed_tracebacks

    with without_printed_tracebacks():
        run_worker()


if __name__ == "__main__":
    main()
