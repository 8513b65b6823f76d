"""What happens around a command: signals, and readers that stop reading."""

import io
import os
import signal
import sys
import threading
from typing import Any

import click

from coref_lib.runtime.errors import printable

interrupted = threading.Event()


def show(text: str, err: bool = False) -> None:
    click.echo(printable(text), err=err)


class _Pipe(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def outlast_readers() -> None:
    """`coref … | head` must finish its job, and exit as it would have."""
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) and not stream.isatty():
            pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
            text = io.TextIOWrapper(pipe, stream.encoding, "backslashreplace", line_buffering=True)
            setattr(sys, name, text)


def stop_cleanly_on_signals() -> None:
    """A scheduler's SIGTERM and a closed terminal clean up as Ctrl-C does."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)
    sys.unraisablehook = _repeat_a_lost_interrupt


def _interrupt(number: int, frame: object) -> None:
    interrupted.set()
    threading.excepthook = lambda failure: None  # Beam's threads fail as their pipeline goes
    raise KeyboardInterrupt


def _repeat_a_lost_interrupt(unraisable: Any) -> None:
    """Python prints and drops one that comes in a callback, as it may while a kernel compiles."""
    if isinstance(unraisable.exc_value, KeyboardInterrupt):
        threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGTERM]).start()
    elif not interrupted.is_set():
        sys.__unraisablehook__(unraisable)
