"""Running pipelines and bringing their small results back to the driver."""

import os
import pickle
import tempfile
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, Literal

from coref_lib.errors import InputError, JobError, quoted
from coref_lib.formats.rows import Columns
from pipelines import storage
from pipelines.inputs import Inputs, find_inputs
from pipelines.runners import dataflow, forking
from pipelines.runners import options as beam_options
from schemas.settings import Settings

# Python code needs processes to use several cores; kernels release the lock, so threads will do.
Mode = Literal["in_memory", "multi_threading", "multi_processing"]

# Below this much text, starting worker processes takes longer than they save.
_WORTH_PROCESSES = 4 << 20


def mode_for(size: int) -> Mode:
    return "multi_processing" if size > _WORTH_PROCESSES else "in_memory"


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Runner:
    def __init__(self, options: dict[str, Any], settings: Settings, scratch: str) -> None:
        self.options, self._scratch = options, scratch
        self.workers = settings.workers or options.get("direct_num_workers") or _cores()
        self.was_named = "runner" in options
        self.is_local = beam_options.runner_name(options) == "direct"
        self._is_dataflow = beam_options.runner_name(options) == "dataflow"
        # A job on Dataflow takes minutes to start.
        self.epochs_per_job = settings.epochs_per_job or (20 if self._is_dataflow else 1)

    def reachable(self, path: str) -> str:
        """A path as workers must be given it; only local ones share the working folder."""
        if self._is_dataflow and not storage.is_remote(path):
            raise InputError("Dataflow's workers cannot reach a local path; use gs://", path)
        return path if self.is_local else storage.absolute(path)

    def find_inputs(self, names: Sequence[str], columns: Columns | None = None) -> Inputs:
        return find_inputs(list(map(self.reachable, names)), columns)

    def store(self, tasks: Sequence[Any]) -> str:
        """The path of a file of tasks for `Deal`."""
        path = self.scratch("tasks")
        storage.write(path, pickle.dumps(list(map(pickle.dumps, tasks))))
        return path

    def scratch(self, purpose: str) -> str:
        """A new path that workers can reach, removed when the job ends."""
        return storage.join(self._scratch, f"{purpose}-{uuid.uuid4().hex[:8]}")

    def _local_mode(self, wanted: Mode) -> Mode:
        return self.options.get("direct_running_mode", wanted if self.workers > 1 else "in_memory")

    def get_ready(self, mode: Mode) -> None:
        """Call this before starting any thread, such as a progress bar's."""
        if self.is_local and self._local_mode(mode) != "in_memory":
            import apache_beam.runners.worker.sdk_worker_main  # noqa: F401 (once, for all copies)

            forking.fork_spares(self.workers * (self._local_mode(mode) == "multi_processing"))

    def compute(self, build: Callable[[Any], Any], mode: Mode) -> Any:
        """Run the pipeline that `build` makes, which ends in one element, and return that."""
        import apache_beam as beam

        self.get_ready(mode)
        result = self.scratch("result")
        try:
            with self._pipeline(mode) as pipeline:
                build(pipeline) | "SaveResult" >> beam.Map(_save, result)
        except Exception as error:
            raise _from_worker(error) from error
        return pickle.loads(storage.read(result))  # this job's own worker wrote it

    @contextmanager
    def _pipeline(self, mode: Mode) -> Iterator[Any]:
        import apache_beam as beam
        from apache_beam.options.pipeline_options import PipelineOptions

        from pipelines.runners import local

        options: dict[str, Any] = {"save_main_session": False} | self.options
        runner = None
        if self.is_local:
            mode = self._local_mode(mode)
            workers = 1 if mode == "in_memory" else self.workers
            options |= {"direct_running_mode": mode, "direct_num_workers": workers}
            runner = local.local_runner(options)
        elif self._is_dataflow:
            options = dataflow.job_options(options)
        with local.confined() if self.is_local else nullcontext():
            pipeline = beam.Pipeline(runner, PipelineOptions([], **options))
            yield pipeline
            _wait_for(pipeline.run())


def _wait_for(job: Any) -> None:
    try:
        state = job.wait_until_finish()
    except KeyboardInterrupt:
        with suppress(Exception):
            job.cancel()  # a cluster would go on without us
        raise
    if state != "DONE":
        raise JobError(f"the runner ended the job in the state {state}")


def _save(value: Any, path: str) -> None:
    storage.write(path, pickle.dumps(value))


def _from_worker(error: Exception) -> Exception:
    """Beam adds the step's name to a message, and from another process sends only the text."""
    text = f"InputError: {error}" if isinstance(error, InputError) else str(error)
    lines = text.strip().splitlines() or [type(error).__name__]
    # A Java runner puts its own stack trace after the worker's.
    last = next((line for line in reversed(lines) if " [while running" in line), None)
    last = last or next(line for line in reversed(lines) if line == lines[0] or line[:1] != "\t")
    last = last.partition(" [while running")[0]
    _, found, message = last.partition("InputError: ")
    return InputError(message) if found else JobError(last)


@contextmanager
def open_runner(settings: Settings, flags: Sequence[str] = ()) -> Iterator[Runner]:
    options = beam_options.parse([*beam_options.as_flags(settings.beam), *flags])
    if options:
        _apply(options)
    root = options.get("temp_location") or tempfile.gettempdir()
    scratch = storage.join(storage.absolute(root), f"coref-{uuid.uuid4().hex}")
    if not storage.is_remote(scratch):
        os.makedirs(scratch, mode=0o700)
    try:
        yield Runner(options, settings, scratch)
    finally:
        with suppress(OSError):
            storage.remove(scratch)


def _apply(options: dict[str, Any]) -> None:
    from apache_beam.io.filesystems import FileSystems
    from apache_beam.options.pipeline_options import PipelineOptions
    from apache_beam.runners import create_runner

    if beam_options.runner_name(options) == "dataflow":
        dataflow.check(options)
    FileSystems.set_options(PipelineOptions([], **options))
    try:
        create_runner(options.get("runner", "DirectRunner"))
    except (ValueError, ImportError) as error:
        raise InputError(
            f"the runner {quoted(options['runner'])} cannot be used: {error}"
        ) from None
