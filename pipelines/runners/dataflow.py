"""What Dataflow needs, checked before anything is submitted."""

import os
import uuid
from importlib.util import find_spec
from typing import Any

from coref_lib.runtime.errors import InputError

from ..io.files import storage
from .options import BeamOptions


def check(options: BeamOptions) -> None:
    faults = [f"set --{name}" for name in ("project", "region") if not options.get(name)]
    for name in ("temp_location", "staging_location"):
        if not str(options.get(name, options.get("temp_location"))).startswith("gs://"):
            faults.append(f"set --{name} to a gs:// path")
            break
    if not storage.can_reach("gs") or ("setup_file" in options and not find_spec("build")):
        faults.append("install the extra with pip install '.[gcp]' in a clone")
    if "setup_file" in options and not os.path.isfile(options["setup_file"]):
        faults.append(f"--setup_file {options['setup_file']} does not exist")
    if faults:
        raise InputError(f"Dataflow cannot start: {'; '.join(faults)}")


def brings_coref(options: BeamOptions) -> bool:
    packages = map(os.path.basename, options.get("extra_packages", ()))
    is_a_package = any(name.replace("-", "_").startswith("coref_beam_") for name in packages)
    return is_a_package or bool(options.keys() & {"setup_file", "sdk_container_image"})


def described(job: Any, options: BeamOptions) -> str:
    if not job.has_job:
        return f"Wrote a Dataflow template to {options.get('template_location')}"
    place = f"{options['region']}/{job.job_id()}?project={options['project']}"
    return f"Dataflow job {job.job_id()}: https://console.cloud.google.com/dataflow/jobs/{place}"


def job_options(options: BeamOptions) -> BeamOptions:
    """One command may submit several jobs, and each needs a name of its own."""
    return options | {"job_name": f"{options.get('job_name', 'coref')}-{uuid.uuid4().hex[:8]}"}
