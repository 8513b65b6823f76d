"""A local worker process: Beam's own harness, which here ends as soon as its driver does."""

import gc
import logging
import os
import threading

from coref_lib.runtime import plugins


def collect_garbage_rarely() -> None:
    """Documents are many small objects without cycles, and looking through them takes time."""
    gc.set_threshold(200_000, 20, 20)


def bypass_proxy() -> None:
    """gRPC sends even calls to this machine through `http_proxy`. Workers inherit the change."""
    given = os.environ.get("no_grpc_proxy", os.environ.get("no_proxy", ""))  # noqa: SIM112
    hosts = dict.fromkeys([*filter(None, given.split(",")), "localhost", "127.0.0.1", "::1"])
    os.environ.update(no_grpc_proxy=",".join(hosts))


def _exit_with_driver() -> None:
    os.read(0, 1)  # the driver holds the other end, and writes no more
    os._exit(1)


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
