"""Settings from a YAML file and from flags."""

import os
import re
from functools import partial
from typing import Any

from coref_lib.formats.config import read_settings, with_flags, with_paths
from coref_lib.runtime.errors import InputError
from coref_schemas.settings import Settings
from coref_schemas.stored import Json

from ..files import decoding, storage

# Beam would import, build or run what these name, which no config may bring about.
_RUN_CODE = frozenset(
    """beam_plugin beam_plugins beam_services environment_config environment_option
    environment_options extra_package extra_packages flink_job_server_jar jar_cache_dir
    job_server_java_launcher job_server_jvm_properties job_server_jvm_property
    kafka_streams_job_server_jar maven_repository_url prebuild_sdk_container_engine
    prebuild_sdk_container_base_image prism_beam_version_override prism_location requirements_cache
    requirements_file sdk_container_image sdk_harness_container_image_overrides sdk_location
    setup_file spark_job_server_jar worker_harness_container_image""".split()
)
_OUR_WORKER = "process_command=coref-worker"


def load_settings(*paths: str, **flags: Any) -> Settings:
    """A flag that was given wins over the files, a later file over an earlier one."""
    merged: Json = {}
    for path in paths:
        settings = _load(path)
        given = settings.model_dump(include=settings.model_fields_set, exclude_unset=True)
        merged |= given | {"beam": merged.get("beam", {}) | settings.beam}
    return with_flags(merged, flags)


def _load(path: str) -> Settings:
    """With its paths made relative to the file."""
    if not storage.is_file(path):
        raise InputError("no such file", path)
    folder = os.path.dirname(storage.absolute(path))
    settings = read_settings(decoding.as_utf8(path))
    for name, value in settings.beam.items():
        if _runs_code(name, value):
            cause = f"beam: {name} would run code, so a config cannot set it"
            raise InputError(f"{cause}; if you trust it, pass --{name} on the command line", path)
    return with_paths(settings, partial(_relative_to, folder))


def _runs_code(name: str, value: object) -> bool:
    values = list(map(str, value if isinstance(value, list) else [value]))
    if name == "runner":  # any other class would be imported
        return not all(re.fullmatch(r"\w*|apache_beam\.[\w.]+Runner", it) for it in values)
    is_our_worker = name.startswith("environment_option") and values == [_OUR_WORKER]
    return name in _RUN_CODE and not is_our_worker


def _relative_to(folder: str, path: str) -> str:
    path = os.path.expanduser(path)
    return path if storage.is_remote(path) or os.path.isabs(path) else storage.join(folder, path)
