"""Progress bars. Beam reports nothing until a pipeline ends, so local workers append to a file."""

import os
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

_INTERVAL = 0.2


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@dataclass
class Progress:
    """The workers' end of a bar. Without a path it does nothing."""

    path: str | None = None
    _unreported: float = 0
    _reported_at: float = 0.0

    def advance(self, amount: float) -> None:
        self._unreported += amount
        if self.path and time.monotonic() - self._reported_at > _INTERVAL:
            with suppress(OSError), open(self.path, "a") as file:
                file.write(f"{self._unreported:.0f}\n")
            self._unreported, self._reported_at = 0, time.monotonic()


@contextmanager
def progress_bar(label: str, total: int, unit: str, live: bool = True) -> Iterator[Progress]:
    """A bar on a terminal, once the work has taken a second. Logs get no bar."""
    if not (live and sys.stderr.isatty()):
        yield Progress()
        return
    from tqdm import tqdm

    done = threading.Event()
    bar = tqdm(
        desc=label, total=total, unit=unit, unit_scale=True, delay=1, leave=False, miniters=0
    )
    with tempfile.NamedTemporaryFile(prefix="coref-progress-") as file, bar:

        def follow() -> None:
            while not done.wait(_INTERVAL):
                amount = sum(map(int, os.read(file.fileno(), 1 << 20).split()))
                bar.update(min(amount, total - bar.n))

        follower = threading.Thread(target=follow, daemon=True)
        follower.start()
        try:
            yield Progress(file.name)
        finally:
            done.set()
            follower.join()


def announce_compiling() -> None:
    from coref_lib.kernel_cache import is_compiled

    if not is_compiled():
        say("Compiling the kernels for this machine, which happens once and takes some seconds")
