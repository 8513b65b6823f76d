"""Getting plug-ins and packages to a cluster's workers."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from importlib import import_module, metadata
from pathlib import Path

from coref_lib.runtime import plugins
from coref_schemas import VERSION

from ..io.files import storage
from .options import BeamOptions, brings_coref, runner_name

SHIPPED = "coref_shipped"  # the experiment that tells `coref-worker` the job's scratch folder
PACKAGES, PLUGINS, FAILURE = "shipped/packages", "shipped/plugins", "shipped/failure"
_OURS = "coref_lib", "coref_pipelines", "coref_schemas", "coref_configs"
_STAGED = {"extra_packages", "setup_file", "requirements_file", "files_to_stage"}


def with_what_workers_need(options: BeamOptions, scratch: str, has_plugins: bool) -> BeamOptions:
    modules = plugins.from_the_working_folder() if has_plugins else []
    if "coref-worker" in f"{options.get('environment_options')}{options.get('environment_config')}":
        return _through_scratch(options, scratch, modules)
    packages, folder = list(options.get("extra_packages", ())), tempfile.mkdtemp()
    if runner_name(options) == "dataflow" and not brings_coref(options):
        packages.insert(0, own_wheel(folder, storage.installed_libraries()))
    if modules:
        packages.append(wheel_of("coref_plugins", modules, folder))
    return options | {"extra_packages": packages} if packages else options


def _through_scratch(options: BeamOptions, scratch: str, modules: list[str]) -> BeamOptions:
    """Flink's job server would stage them on its own disk, which other machines do not have."""
    from ..beam_internals import staged_files

    files = {f"{PLUGINS}/{name}": str(path) for name, path in files_of(modules)}
    if options.keys() & _STAGED:
        files |= {f"{PACKAGES}/{name}": path for name, path in staged_files(options)}
    for name, path in files.items():
        storage.concatenate([path], storage.join(scratch, name))
    experiments = [*options.get("experiments", ()), f"{SHIPPED}={scratch}"]
    rest = {name: value for name, value in options.items() if name not in _STAGED}
    return rest | {"experiments": experiments} if files else options


def files_of(modules: Iterable[str]) -> Iterator[tuple[str, Path]]:
    """Of top-level modules and packages: each file's name when installed, and its path."""
    for module in map(import_module, modules):
        if not hasattr(module, "__path__"):
            yield (path := Path(str(module.__file__))).name, path
        for folder in getattr(module, "__path__", ()):
            for path in sorted(Path(folder).rglob("*")):
                parts = path.relative_to(folder).parts
                if path.is_file() and not any(p.startswith((".", "__pycache__")) for p in parts):
                    yield "/".join([module.__name__, *parts]), path


def wheel_of(name: str, modules: Iterable[str], folder: str, needs: Iterable[str] = ()) -> str:
    """Code that is at hand as a wheel, which any runner can install. No source tree is needed."""
    from distlib.wheel import Wheel

    root = os.path.join(folder, name)
    for inner, path in files_of(modules):
        storage.concatenate([str(path)], f"{root}/{inner}")
    about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {VERSION}\n"
    about += "".join(f"Requires-Dist: {requirement}\n" for requirement in needs)
    storage.write(f"{root}/{name}-{VERSION}.dist-info/METADATA", about.encode())
    wheel = Wheel(os.path.join(folder, f"{name}-{VERSION}-py3-none-any.whl"))
    return wheel.build({"prefix": root, "purelib": root}, {"pyver": ["py3"]})


def own_wheel(folder: str, libraries: Iterable[str]) -> str:
    """This coref-beam, which then also needs these libraries in the versions that are here."""
    needs = [each for each in metadata.requires("coref-beam") or () if "extra ==" not in each]
    needs += [f"{library}=={metadata.version(library)}" for library in libraries]
    return wheel_of("coref_beam", _OURS, folder, needs)
