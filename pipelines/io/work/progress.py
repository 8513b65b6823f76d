"""Messages and bars. Beam reports nothing until a pipeline ends, so workers append to a file."""

import os
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from coref_lib.documents.batches import MOST_MESSAGES
from coref_lib.runtime.errors import printable

_INTERVAL, _WARNINGS_SHOWN = 0.2, 8


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def warn(messages: Iterable[str], listed_in: str = "") -> None:
    """Those that a file lists keep its order. Others may have come in any."""
    distinct = list(messages) if listed_in else sorted(set(messages))
    for message in distinct[:_WARNINGS_SHOWN]:
        say(f"warning: {message}")
    if others := distinct[_WARNINGS_SHOWN:]:
        count = f"{'at least ' * (len(distinct) == MOST_MESSAGES)}{len(others):,}"
        where = listed_in and f"; {listed_in}, in or beside the output, lists them all"
        say(f"warning: and {count} more{where}")


def warn_of_all(messages: Iterable[str]) -> None:
    """For what no file will list."""
    for message in messages:
        say(f"warning: {message}")


def announce_compiling() -> None:
    """Call this before any worker is forked."""
    from coref_lib.runtime import kernel_cache

    kernel_cache.announce_compiling(say)


class Progress:
    """A bar on a terminal, once the work has taken a second. Logs and clusters get none."""

    def __init__(self, label: str, total: int, unit: str, live: bool = True) -> None:
        self._label, self._total, self._unit = label, total, unit
        path = os.path.join(tempfile.gettempdir(), f"coref-progress-{uuid.uuid4().hex}")
        self._path = path if live and sys.stderr.isatty() else None
        self._unreported = self._reported_at = 0.0

    def advance(self, amount: float) -> None:
        self._unreported += amount
        if self._path and time.monotonic() - self._reported_at > _INTERVAL:
            with suppress(OSError), open(self._path, "a") as file:
                file.write(f"{self._unreported:.0f}\n")
            self._unreported, self._reported_at = 0, time.monotonic()

    @contextmanager
    def shown(self) -> Iterator[None]:
        if self._path is None:
            yield
            return
        from tqdm import tqdm

        done, total = threading.Event(), self._total
        bar = tqdm(
            desc=self._label,
            total=total,
            leave=False,
            unit=self._unit,
            unit_scale=True,
            delay=1,
            miniters=0,
            smoothing=0,  # work is reported in lumps
        )
        with open(self._path, "x+") as file, bar:

            def follow() -> None:
                while not done.wait(_INTERVAL):
                    amount = sum(map(int, os.read(file.fileno(), 1 << 20).split()))
                    bar.update(min(amount, total - bar.n))

            follower = threading.Thread(target=follow, daemon=True)
            follower.start()
            try:
                yield
            finally:
                done.set()
                follower.join()
                os.remove(self._path)
