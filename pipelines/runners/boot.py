"""`coref-worker`: what a Flink TaskManager starts under `--environment_type=PROCESS`.

Beam's own program for this comes only in its container images.
"""

import argparse
import os
import threading
import time

from coref_lib.runtime import plugins

from .. import beam_internals


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--id", required=True)
    parser.add_argument("--provision_endpoint", required=True)
    given, _ = parser.parse_known_args()
    threading.Thread(target=_exit_with, args=[os.getppid()], daemon=True).start()
    if folder := os.environ.get(plugins.FOLDER_VARIABLE):
        plugins.search_folder(folder)
    beam_internals.provision(given.id, given.provision_endpoint)
    beam_internals.run_worker()
