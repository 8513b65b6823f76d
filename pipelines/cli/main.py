"""The `coref` command. Each subcommand imports its job when it runs, so that --help is quick."""

import gc
import logging
import os
import signal
import sys
import traceback
from collections.abc import Sequence

import click

from coref_lib.runtime.errors import InputError, JobError
from coref_schemas import VERSION

from ..runners import local_workers
from ..runners.local_workers import collect_garbage_rarely
from . import evaluating, modelling, terminal
from .job import Status


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="coref-beam")
def coref() -> None:
    """Find which words of a text refer to the same person or thing.

    To try it: coref predict FILE --show
    """


for command in (*modelling.COMMANDS, *evaluating.COMMANDS):
    coref.add_command(command)


def _run(arguments: Sequence[str]) -> int:
    """Only a command that has --resume advises it."""
    try:
        return coref.main(list(arguments), "coref", standalone_mode=False) or Status.DONE
    except Exception as error:
        from ..io.work.unfinished import KEPT

        failure = error.__cause__ if isinstance(error, click.Abort) else error
        command = coref.commands.get(arguments[0]) if arguments else None
        if command and any(option.name == "resume" for option in command.params):
            for note in getattr(failure, "__notes__", ()):
                if note.startswith(KEPT):
                    terminal.show(f"{note}; --resume continues from there", err=True)
        raise


def execute(arguments: Sequence[str]) -> int:
    """Run a command line and return its exit status. A failure is one message."""
    try:
        return _run(arguments)
    except click.ClickException as error:
        error.show()
        return Status.UNUSABLE
    except (click.Abort, KeyboardInterrupt):
        message, status = "interrupted", Status.FAILED
    except InputError as error:
        message, status = str(error), Status.UNUSABLE
    except JobError as error:
        message, status = str(error), Status.FAILED
        if error.traceback and os.environ.get("COREF_DEBUG"):
            terminal.show(error.traceback, err=True)
        elif error.traceback:
            message += " (COREF_DEBUG=1 shows where)"
    except OSError as error:
        message, status = str(error), Status.FAILED
    except Exception as error:
        if os.environ.get("COREF_DEBUG"):
            traceback.print_exc()
        message = f"the job failed: {error!r} (COREF_DEBUG=1 shows where)"
        status = Status.FAILED
    if terminal.interrupted.is_set():  # a library may have made another error of it
        message, status = "interrupted", Status.FAILED
    terminal.show(f"error: {message}", err=True)
    return status


def main() -> None:
    if not os.environ.get("COREF_DEBUG"):
        # Beam logs each failure with its traceback before it raises it.
        logging.disable()
        os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # it would search every package for some
    terminal.stop_cleanly_on_signals()
    terminal.outlast_readers()
    local_workers.allow()
    collect_garbage_rarely()
    status = execute(sys.argv[1:])
    if terminal.interrupted.is_set():
        os._exit(status)  # without waiting for a worker thread to finish its shard
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the job is over
    gc.freeze()  # or Python would look through every object once more as it exits
    if "triton" in sys.modules:  # PyTorch's compiler, which lists frozen objects as leaks
        gc.unfreeze()
    sys.exit(status)
