"""Every use of Beam's private names. Read this before allowing another version of Beam."""

import argparse
import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache, lru_cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import grpc
from apache_beam.io.filesystems import FileSystems
from apache_beam.options import pipeline_options
from apache_beam.options.value_provider import RuntimeValueProvider
from apache_beam.portability import python_urns
from apache_beam.portability.api import (
    beam_fn_api_pb2,
    beam_provision_api_pb2,
    beam_provision_api_pb2_grpc,
)
from apache_beam.runners.job import utils as job_utils
from apache_beam.runners.portability import stager
from apache_beam.runners.portability.fn_api_runner import fn_runner, worker_handlers
from apache_beam.runners.worker import sdk_worker, sdk_worker_main
from google.protobuf import json_format, text_format

Options = dict[str, Any]  # Beam's, by name
StartProcess = Callable[[dict[str, str]], Any]  # from a worker's variables to its `Popen`


@cache
def flag_parser() -> argparse.ArgumentParser:
    parser = pipeline_options._BeamArgumentParser(
        allow_abbrev=False, add_help=False, exit_on_error=False
    )
    for group in {
        str(cls): cls for cls in pipeline_options.PipelineOptions.__subclasses__()
    }.values():
        group._add_argparse_args(parser)
    return parser


def takes_value(flag: str) -> bool | None:
    """Whether one of Beam's flags is followed by a value; None if Beam has no such flag."""
    action = flag_parser()._option_string_actions.get(flag)
    return None if action is None else action.nargs != 0


def storage_options() -> Options:
    """Those that Beam's own file systems would use, on a driver or on a worker."""
    return _as_dict(FileSystems._pipeline_options) or RuntimeValueProvider.runtime_options or {}


@lru_cache(maxsize=1)
def _as_dict(options: Any) -> Options:
    return options.get_all_options() if options else {}


@contextmanager
def _replaced(names: dict[str, Any], name: str, value: object) -> Iterator[None]:
    before, names[name] = names.get(name), value
    try:
        yield
    finally:
        names[name] = before
        if before is None:
            del names[name]


def without_printed_tracebacks() -> AbstractContextManager[None]:
    """A local worker shares the user's terminal, and its failure reaches the driver anyway."""
    return _replaced(vars(sdk_worker), "print", lambda *_, **__: None)


def run_worker() -> None:
    """Beam's harness, which takes its addresses and options from the environment."""
    sdk_worker_main.main(sys.argv[:1])


def provision(worker: str, endpoint: str) -> dict[str, str]:
    """Ask a portable runner for what `run_worker` and storage need. Returns the experiments."""
    with grpc.insecure_channel(endpoint) as channel:
        request = beam_provision_api_pb2.GetProvisionInfoRequest()
        service = beam_provision_api_pb2_grpc.ProvisionServiceStub(channel)
        info = service.GetProvisionInfo(request, metadata=[("worker_id", worker)]).info
    os.environ.update(
        WORKER_ID=worker,
        PIPELINE_OPTIONS=json_format.MessageToJson(info.pipeline_options),
        CONTROL_API_SERVICE_DESCRIPTOR=text_format.MessageToString(info.control_endpoint),
        LOGGING_API_SERVICE_DESCRIPTOR=text_format.MessageToString(info.logging_endpoint),
        RUNNER_CAPABILITIES=" ".join(info.runner_capabilities),
    )
    given = sdk_worker_main._load_pipeline_options(os.environ["PIPELINE_OPTIONS"])
    FileSystems.set_options(pipeline_options.PipelineOptions.from_dictionary(given))
    return dict(each.partition("=")[::2] for each in given.get("experiments") or ())


def staged_files(options: Options) -> list[tuple[str, str]]:
    """The name and path of each file that these options stage. This builds and downloads them."""
    given = pipeline_options.PipelineOptions([], **options | {"save_main_session": False})
    resources = stager.Stager.create_job_resources(
        given, tempfile.mkdtemp(), log_submission_env_dependencies=False
    )
    return [(name, path) for path, name, _ in stager.Stager.extract_staging_tuple_iter(resources)]


def pip_arguments(folder: Path) -> list[str]:
    """What to install of the staged files in a folder."""
    names = {path.name for path in folder.glob("*")}
    wanted = [f"--requirement={name}" for name in names & {stager.REQUIREMENTS_FILE}]
    if stager.EXTRA_PACKAGES_FILE in names:
        wanted += (folder / stager.EXTRA_PACKAGES_FILE).read_text().splitlines()
    return wanted + list(names & {stager.WORKFLOW_TARBALL_FILE})


def local_runner(options: Options) -> Any:
    """The FnApiRunner itself, since the DirectRunner would first try to download Prism."""
    # Worker processes get their options, and so their storage credentials, only this way.
    # Numbers go as text, since a Struct would turn 2 into 2.0.
    plain = {name: str(value) if type(value) is int else value for name, value in options.items()}
    struct = job_utils.dict_to_struct(plain)
    info = beam_provision_api_pb2.ProvisionInfo(pipeline_options=struct)
    return fn_runner.FnApiRunner(provision_info=fn_runner.ExtendedProvisionInfo(info))


def loopback_server(*args: Any, **kwargs: Any) -> Any:
    """Beam opens its unauthenticated ports on every interface, and has no option against it."""
    server = grpc.server(*args, **kwargs)
    bind = server.add_insecure_port
    server.add_insecure_port = lambda address: bind("127.0.0.1:0")
    return server


class WatchedProcess(worker_handlers.GrpcWorkerHandler):
    """A worker process whose death fails the pipeline. With Beam's own, the driver hangs."""

    def __init__(self, start: StartProcess, deaths: list[str], _command: bytes, *args: Any) -> None:
        super().__init__(*args)
        self._start, self._deaths = start, deaths
        self._died, self._closed, self._cause = threading.Event(), threading.Event(), ""

    def host_from_worker(self) -> str:
        return "127.0.0.1"

    def start_worker(self) -> None:
        options = self.provision_info.provision_info.pipeline_options
        variables = {
            "CONTROL_API_SERVICE_DESCRIPTOR": f'url: "{self.control_address}"',
            "PIPELINE_OPTIONS": json_format.MessageToJson(options),
            "WORKER_ID": self.worker_id,
        }
        self._process = self._start(variables)
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        status = self._process.wait()
        why = (
            "it may have run out of memory"
            if status == -signal.SIGKILL
            else "COREF_DEBUG=1 may show why"
        )
        self._cause = cause = f"a worker process died with status {status}; {why}"
        self._died.set()
        while not self._closed.is_set():
            for name, future in list(self.control_conn._futures_by_id.items()):
                future.set(beam_fn_api_pb2.InstructionResponse(instruction_id=name, error=cause))
            time.sleep(0.1)

    def close(self) -> None:
        # A broken stream may have failed the pipeline a moment before the death is seen.
        if isinstance(sys.exception(), Exception) and self._died.wait(0.2):
            self._deaths.append(self._cause)
        self._process.kill()
        super().close()

    def stop_worker(self) -> None:
        self._process.communicate()
        self._closed.set()


@contextmanager
def confined(start: StartProcess) -> Iterator[None]:
    """Within this block, local pipelines listen on loopback alone and watch their workers."""
    deaths: list[str] = []
    handlers = worker_handlers.WorkerHandler._registered_environments
    watched = partial(WatchedProcess, start, deaths), bytes
    loopback_grpc = SimpleNamespace(**vars(grpc) | {"server": loopback_server})
    report = threading.excepthook

    def unless_broken_stream(failure: threading.ExceptHookArgs) -> None:
        if not isinstance(failure.exc_value, grpc.RpcError):  # streams break when a worker ends
            report(failure)

    with (
        _replaced(vars(threading), "excepthook", unless_broken_stream),
        _replaced(vars(worker_handlers), "grpc", loopback_grpc),
        # Its timer can flush half an element, after which the reader takes any bytes for a length.
        _replaced(vars(worker_handlers), "DATA_BUFFER_TIME_LIMIT_MS", 0),
        without_printed_tracebacks(),
        _replaced(handlers, python_urns.SUBPROCESS_SDK, watched),
    ):
        try:
            yield
        except Exception as error:
            if deaths:
                raise RuntimeError(deaths[0]) from error
            raise
