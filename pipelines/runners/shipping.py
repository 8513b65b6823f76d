"""Getting plug-ins and packages to a cluster's workers."""

import tempfile

from coref_lib.runtime import plugins

from ..io.files import storage
from . import dataflow, wheels
from .options import BeamOptions, runner_name

SHIPPED = "coref_shipped"  # the experiment that tells `coref-worker` the job's scratch folder
PACKAGES, PLUGINS, FAILURE = "shipped/packages", "shipped/plugins", "shipped/failure"
_STAGED = {"extra_packages", "setup_file", "requirements_file", "files_to_stage"}


def with_what_workers_need(options: BeamOptions, scratch: str) -> BeamOptions:
    if "coref-worker" in f"{options.get('environment_options')}{options.get('environment_config')}":
        return _through_scratch(options, scratch)
    packages, folder = list(options.get("extra_packages", ())), tempfile.mkdtemp()
    if runner_name(options) == "dataflow" and not dataflow.brings_coref(options):
        packages.insert(0, wheels.own_wheel(folder, storage.installed_libraries()))
    if modules := plugins.from_the_working_folder():
        packages.append(wheels.wheel_of("coref_plugins", modules, folder))
    return options | {"extra_packages": packages} if packages else options


def _through_scratch(options: BeamOptions, scratch: str) -> BeamOptions:
    """Flink's job server would stage them on its own disk, which other machines do not have."""
    from ..beam_internals import staged_files

    files = {
        f"{PLUGINS}/{name}": str(path)
        for name, path in wheels.files_of(plugins.from_the_working_folder())
    }
    if options.keys() & _STAGED:
        files |= {f"{PACKAGES}/{name}": path for name, path in staged_files(options)}
    for name, path in files.items():
        storage.concatenate([path], storage.join(scratch, name))
    experiments = [*options.get("experiments", ()), f"{SHIPPED}={scratch}"]
    rest = {name: value for name, value in options.items() if name not in _STAGED}
    return rest | {"experiments": experiments} if files else options
