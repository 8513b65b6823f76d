"""Where a job runs: in this process if it is small, and otherwise on a Beam runner."""

import os
import shutil
import socket
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from copy import copy
from functools import cached_property
from math import ceil
from typing import TYPE_CHECKING, Any, Literal

from coref_lib.formats.files import Columns
from coref_lib.runtime.errors import STANDARD_INPUT, InputError, JobError, quoted
from coref_lib.runtime.plugins import allow, require_allowed
from coref_schemas.settings import Options, Settings

from ..flows import Flow, Outcome, Training
from ..io.files import storage
from ..io.files.json_values import read_value, write_value
from ..io.files.storage import WORK, open_like
from ..io.inputs.finding import Inputs, Split, find_inputs
from ..io.work import failures
from ..io.work.ledger import Ledger
from ..io.work.progress import Progress, say, warn
from . import in_process, local_workers, shipping
from . import options as beam_options
from .local_workers import bypass_proxy
from .options import BeamOptions

if TYPE_CHECKING:
    from coref_lib.models.kinds import ModelFile

# Python code needs processes to use several cores; kernels release the lock, so threads will do.
Mode = Literal["in_memory", "multi_threading", "multi_processing"]

# In bytes of CoNLL to resolve. Below this, starting Beam takes longer than it saves.
SMALL_JOB = 4 << 20
_NOT_ON_WINDOWS = (
    "coref does not run on native Windows; use WSL (wsl --install) or a Linux container"
)


def _cores() -> int:
    """Within a container's limit."""
    from joblib import cpu_count

    return cpu_count()


def _has_loopback() -> bool:
    with socket.socket(type=socket.SOCK_DGRAM) as probe:  # connecting sends nothing
        return probe.connect_ex(("127.0.0.1", 9)) == 0


def _shared_folder(options: BeamOptions) -> str | None:
    """A cluster's workers may be other users. Whoever may write there may write in our work."""
    folder = options.get("temp_location")
    is_shared = folder and beam_options.runner_name(options) != "direct"
    return folder if is_shared and not storage.is_remote(str(folder)) else None


class Runner:
    def __init__(
        self, options: BeamOptions, settings: Settings, scratch: str, plugins: tuple[str, ...] = ()
    ) -> None:
        self._options, self._scratch, self._max_rejected = options, scratch, settings.max_rejected
        self.encoding, self.plugins = settings.encoding, plugins
        self._workers_wanted = settings.workers or options.get("direct_num_workers")
        self.is_local = beam_options.runner_name(options) == "direct"
        self._is_dataflow = beam_options.runner_name(options) == "dataflow"
        self.shared_folder = _shared_folder(options)
        # A job on Dataflow takes minutes to start.
        self.epochs_per_job = settings.epochs_per_job or (20 if self._is_dataflow else 1)

    @cached_property
    def workers(self) -> int:
        return self._workers_wanted or _cores()

    def _needs_beam(self, work: int) -> bool:
        """The one rule: a small job runs without Beam, unless a runner or its mode was named."""
        return work > SMALL_JOB or bool(self._options.keys() & {"runner", "direct_running_mode"})

    def run(self, flow: Flow[Outcome]) -> Outcome:
        if not (flow.tasks and self._needs_beam(flow.work)):
            return in_process.run(flow)
        from ..transforms.flow import add_flow

        tasks, result = self.scratch("tasks"), self.scratch("result")
        write_value(tasks, flow.tasks)
        mode: Mode = "multi_processing" if flow.work > SMALL_JOB else "in_memory"
        with self.pipeline(flow.ledger, mode, flow.is_followed) as pipeline:
            add_flow(pipeline, flow, tasks, result, self.workers if self.is_local else 0)
        return read_value(result, flow.gives)

    def train(self, training: Training) -> None:
        if not self._needs_beam(training.work):
            return in_process.train(training, self.workers)
        from ..transforms.epoch import TrainEpoch

        is_sharded = (training.checkpoints.settings.shards or 1) > 1
        scratch = self.scratch("changes")
        with self.pipeline(
            training.ledger, "multi_threading" if is_sharded else "in_memory"
        ) as done:
            for epoch in training.epochs:
                done |= TrainEpoch(training, epoch, scratch)
        storage.remove(scratch)

    def splits_for(self, inputs: Inputs, work: int) -> list[Split]:
        """One process that takes them all reads each file quicker in one piece."""
        return inputs.splits if self._needs_beam(work) else list(map(Split.uncut, inputs.splits))

    def sharing_cores(
        self, inputs: Inputs, cores_for_a_worker: Callable[[], int]
    ) -> tuple["Runner", int | None]:
        """Fewer workers if each can use several cores, or the texts are few; and their threads.

        A cluster's runner already makes one call at a time for each core.
        """
        if not self._needs_beam(inputs.work):
            return self, None
        if not self.is_local:
            return self, 1
        shared = copy(self)
        wanted = ceil(_cores() / cores_for_a_worker())
        shared.workers = self._workers_wanted or min(wanted, inputs.busy_splits)
        return shared, max(_cores() // shared.workers, 1)

    def reachable(self, path: str) -> str:
        """A path as workers must be given it; only local ones share the working folder."""
        if self._is_dataflow and not storage.is_remote(path):
            raise InputError("Dataflow's workers cannot reach a local path; use gs://", path)
        return path if self.is_local else storage.absolute(path)

    def model_file(
        self, name: str | None, options: Options, gold_mentions: bool = False
    ) -> "ModelFile":
        """One that workers can reach, and that names no code but what was allowed."""
        from coref_lib.models.kinds import ModelFile, bundled_file

        path = name if name is None or bundled_file(name) else self.reachable(name)
        file = ModelFile(path, storage.read_if_file, options, gold_mentions)
        file.checked(self.plugins)
        return file

    def within_reach(self, path: str) -> str:
        """A file that only the driver need have: a cluster's workers get a copy."""
        if self.is_local or storage.is_remote(path) or not storage.is_file(path):
            return path
        copied = storage.join(self.scratch("copy"), os.path.basename(path))
        storage.concatenate([path], copied)
        return copied

    def find_inputs(
        self,
        names: Sequence[str],
        columns: Columns | None = None,
        effort: int = 1,
        needs_chains: bool = True,
        outputs: Sequence[str] = (),
    ) -> Inputs:
        paths = [
            self._piped() if name == "-" and not os.path.exists("-") else name for name in names
        ]
        paths = list(map(self.reachable, paths))
        return find_inputs(paths, columns, effort, needs_chains, self.encoding, outputs)

    def _piped(self) -> str:
        """A copy of standard input, which workers can reach and which can be read again."""
        if not storage.is_file(path := self._scratch + STANDARD_INPUT):
            with storage.create(path) as file:
                shutil.copyfileobj(sys.stdin.buffer, file)
        return path

    def scratch(self, purpose: str) -> str:
        """A new path that workers can reach, removed when the job ends."""
        return storage.join(self._scratch, f"{purpose}-{uuid.uuid4().hex[:8]}")

    def progress(self, label: str, total: int, unit: str) -> Progress:
        return Progress(label, total, unit, live=self.is_local and total > 0)

    def ledger(self, label: str, total: int, unit: str = "B", is_strict: bool = False) -> Ledger:
        places = self.scratch("ledger"), self.scratch("failure")
        return Ledger(*places, self.progress(label, total, unit), self._max_rejected, is_strict)

    @contextmanager
    def pipeline(self, ledger: Ledger, mode: Mode, is_followed: bool = False) -> Iterator[Any]:
        """As `with beam.Pipeline()`: it runs when the block ends. The mode is for local runs."""
        import apache_beam as beam
        from apache_beam.options.pipeline_options import PipelineOptions

        from .. import beam_internals

        options: BeamOptions = {"save_main_session": False} | self._options
        runner = None
        if self.is_local:
            if mode != "in_memory" and self.workers > 1 and not _has_loopback():
                warn(["workers need the loopback interface, which is down; using one core"])
                self.workers = 1
            mode = options.get("direct_running_mode", mode if self.workers > 1 else "in_memory")
            workers = 1 if mode == "in_memory" else self.workers
            options |= {"direct_running_mode": mode, "direct_num_workers": workers}
            runner = beam_internals.local_runner(options)
            if mode != "in_memory":  # before any thread starts, such as the progress bar's
                local_workers.fork_spares(
                    workers * (mode == "multi_processing") * (1 + is_followed)
                )
        elif self._is_dataflow:
            options = beam_options.for_a_dataflow_job(options)
        pipeline = beam.Pipeline(runner, PipelineOptions([], **options))
        yield pipeline
        confined = beam_internals.confined(local_workers.start_worker) if runner else nullcontext()
        try:
            with confined, ledger.progress.shown():
                job = pipeline.run()
                if self._is_dataflow:
                    say(beam_options.describe_dataflow_job(job, options))
                _wait_for(job)
        except Exception as error:
            places = ledger.failure, storage.join(self._scratch, shipping.FAILURE)
            known = next(filter(None, map(failures.recorded, places)), None)
            raise known or self._failure(error) from error

    def _failure(self, error: Exception) -> JobError:
        """A runner's message may be a whole traceback, in Python or in Java."""
        lines = [line for line in str(error).splitlines() if line[:1].isalpha()]
        message = lines[-1] if lines else repr(error)
        if self._scratch in message and not (self.is_local or storage.is_remote(self._scratch)):
            message += "; set --temp_location to a place where all the workers may write"
        return JobError(message, str(error))


def _wait_for(job: Any) -> None:
    try:
        state = job.wait_until_finish()
    except KeyboardInterrupt:
        with suppress(Exception):
            job.cancel()  # a cluster would go on without us
        raise
    if state != "DONE":
        raise JobError(f"the runner ended the job in the state {state}")


@contextmanager
def open_runner(
    settings: Settings, flags: Sequence[str] = (), plugins: Iterable[str] = ()
) -> Iterator[Runner]:
    """`flags` are Beam's, and `plugins` the modules whose code the job may run."""
    if sys.platform in ("win32", "cygwin"):  # it has no fork, and no lock for a folder
        raise InputError(_NOT_ON_WINDOWS)
    require_allowed(settings.plugin_names(), allowed := allow(plugins))
    bypass_proxy()
    options = beam_options.parse([*beam_options.as_flags(settings.beam), *flags])
    if options:
        _apply(options)
    with _scratch_folder(options) as scratch, _own_temporary_folder():
        if beam_options.runner_name(options) != "direct":
            options = shipping.with_what_workers_need(options, scratch, bool(allowed))
        yield Runner(options, settings, scratch, allowed)


@contextmanager
def _scratch_folder(options: BeamOptions) -> Iterator[str]:
    root = options.get("temp_location") or tempfile.gettempdir()
    scratch = storage.join(storage.absolute(root), f"coref-{uuid.uuid4().hex}{WORK}")
    with failures.naming_what_remains(scratch):
        try:
            if not storage.is_remote(scratch):
                os.makedirs(scratch, mode=0o700)
                if shared := _shared_folder(options):
                    open_like(scratch, shared)
            yield scratch
        finally:
            with suppress(OSError):
                storage.remove(scratch)


@contextmanager
def _own_temporary_folder() -> Iterator[None]:
    """Beam leaves its temporary files behind, some always and some when a job fails."""
    before = tempfile.tempdir
    folder = tempfile.TemporaryDirectory(prefix="coref-", ignore_cleanup_errors=True)
    with failures.naming_what_remains(folder.name), folder as own:
        tempfile.tempdir = own
        try:
            yield
        finally:
            tempfile.tempdir = before


def _apply(options: BeamOptions) -> None:
    from apache_beam.io.filesystems import FileSystems
    from apache_beam.options.pipeline_options import PipelineOptions
    from apache_beam.runners import create_runner

    if beam_options.runner_name(options) == "dataflow":
        beam_options.check_dataflow(options)
    FileSystems.set_options(PipelineOptions([], **options))
    try:
        create_runner(options.get("runner", "DirectRunner"))
    except (ValueError, ImportError) as error:
        raise InputError(
            f"the runner {quoted(options['runner'])} cannot be used: {error}"
        ) from None
