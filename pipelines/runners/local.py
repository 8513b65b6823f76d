"""Beam's local runner, offline and on loopback. All that reaches into Beam's internals is here.

Beam's DirectRunner first tries to download Prism, so the FnApiRunner behind it is used directly.
"""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any
from unittest import mock

import grpc
from apache_beam.portability import python_urns
from apache_beam.portability.api import beam_fn_api_pb2, beam_provision_api_pb2
from apache_beam.runners.job import utils as job_utils
from apache_beam.runners.portability.fn_api_runner import fn_runner, worker_handlers
from google.protobuf import json_format

from pipelines.runners import forking


def local_runner(options: dict[str, Any]) -> Any:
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

    def __init__(self, _command: bytes, *args: Any) -> None:
        super().__init__(*args)
        self._closed = threading.Event()

    def host_from_worker(self) -> str:
        return "127.0.0.1"

    def start_worker(self) -> None:
        options = self.provision_info.provision_info.pipeline_options
        variables = {
            "CONTROL_API_SERVICE_DESCRIPTOR": f'url: "{self.control_address}"',
            "PIPELINE_OPTIONS": json_format.MessageToJson(options),
            "WORKER_ID": self.worker_id,
        }
        self._process: Any = forking.take_spare()
        if self._process:
            self._process.start(variables)
        else:
            # -P keeps a user's own pipelines/ in the working folder from shadowing ours.
            command = [sys.executable, "-P", "-m", "pipelines.runners.worker"]
            self._process = subprocess.Popen(
                command, env=os.environ | variables, stdin=subprocess.PIPE, start_new_session=True
            )
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        status = self._process.wait()
        cause = f"a worker process died with status {status}; it may have run out of memory"
        while not self._closed.is_set():
            for name, future in list(self.control_conn._futures_by_id.items()):
                future.set(beam_fn_api_pb2.InstructionResponse(instruction_id=name, error=cause))
            time.sleep(0.1)

    def close(self) -> None:
        self._process.kill()
        super().close()

    def stop_worker(self) -> None:
        self._process.communicate()
        self._closed.set()


@contextmanager
def confined() -> Iterator[None]:
    """Within this block, local pipelines listen on loopback alone and watch their workers."""
    handlers = {python_urns.SUBPROCESS_SDK: (WatchedProcess, bytes)}
    loopback_grpc = SimpleNamespace(**vars(grpc) | {"server": loopback_server})
    report = threading.excepthook

    def unless_broken_stream(failure: threading.ExceptHookArgs) -> None:
        if not isinstance(failure.exc_value, grpc.RpcError):  # streams break when a worker ends
            report(failure)

    with (
        mock.patch.object(threading, "excepthook", unless_broken_stream),
        mock.patch.object(worker_handlers, "grpc", loopback_grpc),
        mock.patch.dict(worker_handlers.WorkerHandler._registered_environments, handlers),
    ):
        yield
