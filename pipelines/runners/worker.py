"""A local worker process: Beam's own harness, which here ends as soon as its driver does."""

import logging
import os
import sys
import threading

from coref_lib import plugins


def _exit_with_driver() -> None:
    os.read(sys.stdin.fileno(), 1)  # the driver holds the other end, and never writes
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_driver, daemon=True).start()
    if folder := os.environ.get(plugins.FOLDER_VARIABLE):
        plugins.search_folder(folder)
    logging.disable()  # a failure reaches the driver with its traceback
    from apache_beam.runners.worker import sdk_worker_main

    sdk_worker_main.main(sys.argv)
