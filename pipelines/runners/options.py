"""Beam's own flags, and what Dataflow needs of them. Beam is imported only if one is in use."""

import argparse
import os
import uuid
from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any

from coref_lib.runtime.errors import InputError, how_to_install, quoted

from ..io.files import storage

BeamOptions = dict[str, Any]  # by Beam's own names
_LISTS_OF_NAMED_VALUES = "environment_options", "experiments"


def as_flags(settings: Mapping[str, Any]) -> list[str]:
    """The `beam` section of a config, in the form that the command line gives."""
    if not settings:
        return []
    from ..beam_internals import takes_value

    flags = []
    for name, value in settings.items():
        has_value = takes_value(f"--{name}")
        if has_value is None:
            raise InputError(f"beam: Beam has no option {quoted(name)}")
        if has_value:
            flags += [
                f"--{name}={item}" for item in (value if isinstance(value, list) else [value])
            ]
        elif value:
            flags.append(f"--{name}")
    return flags


def parse(flags: list[str]) -> BeamOptions:
    """The options that these flags set."""
    if not flags:
        return {}
    from ..beam_internals import flag_parser

    try:
        given, defaults = (vars(flag_parser().parse_args(each)) for each in (flags, []))
    except argparse.ArgumentError as error:
        raise InputError(str(error)) from None
    options = {name: value for name, value in given.items() if value != defaults[name]}
    # Beam would take the first of a name, which is the config's and not the command line's.
    for name in options.keys() & _LISTS_OF_NAMED_VALUES:
        options[name] = list({item.partition("=")[0]: item for item in options[name]}.values())
    return options


def runner_name(options: Mapping[str, Any]) -> str:
    return options.get("runner", "direct").rpartition(".")[2].lower().removesuffix("runner")


def check_dataflow(options: BeamOptions) -> None:
    faults = [f"set --{name}" for name in ("project", "region") if not options.get(name)]
    for name in ("temp_location", "staging_location"):
        if not str(options.get(name, options.get("temp_location"))).startswith("gs://"):
            faults.append(f"set --{name} to a gs:// path")
            break
    if not storage.can_reach("gs") or ("setup_file" in options and not find_spec("build")):
        faults.append(f"install the extra with {how_to_install('gcp')}")
    if "setup_file" in options and not os.path.isfile(options["setup_file"]):
        faults.append(f"--setup_file {options['setup_file']} does not exist")
    if faults:
        raise InputError(f"Dataflow cannot start: {'; '.join(faults)}")


def brings_coref(options: BeamOptions) -> bool:
    packages = map(os.path.basename, options.get("extra_packages", ()))
    is_a_package = any(name.replace("-", "_").startswith("coref_beam_") for name in packages)
    return is_a_package or bool(options.keys() & {"setup_file", "sdk_container_image"})


def describe_dataflow_job(job: Any, options: BeamOptions) -> str:
    if not job.has_job:
        return f"Wrote a Dataflow template to {options.get('template_location')}"
    place = f"{options['region']}/{job.job_id()}?project={options['project']}"
    return f"Dataflow job {job.job_id()}: https://console.cloud.google.com/dataflow/jobs/{place}"


def for_a_dataflow_job(options: BeamOptions) -> BeamOptions:
    """One command may submit several jobs, and each needs a name of its own."""
    return options | {"job_name": f"{options.get('job_name', 'coref')}-{uuid.uuid4().hex[:8]}"}
