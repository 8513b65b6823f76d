"""Code that is at hand as a wheel, which any runner can install. No source tree is needed."""

import os
from collections.abc import Iterable, Iterator, Mapping
from importlib import import_module, metadata
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from coref_schemas import VERSION

_OURS = "coref_lib", "coref_pipelines", "coref_schemas", "coref_configs"
_WHEEL = "Wheel-Version: 1.0\nGenerator: coref-beam\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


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
    files: Mapping[str, Path] = dict(files_of(modules))
    about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {VERSION}\n"
    about += "".join(f"Requires-Dist: {requirement}\n" for requirement in needs)
    described = {"METADATA": about, "WHEEL": _WHEEL, "RECORD": "".join(f"{n},,\n" for n in files)}
    wheel = os.path.join(folder, f"{name}-{VERSION}-py3-none-any.whl")
    with ZipFile(wheel, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for inner, path in files.items():
            archive.write(path, inner)
        for inner, text in described.items():
            archive.writestr(f"{name}-{VERSION}.dist-info/{inner}", text)
    return wheel


def own_wheel(folder: str, libraries: Iterable[str]) -> str:
    """This coref-beam, which then also needs these libraries in the versions that are here."""
    needs = [each for each in metadata.requires("coref-beam") or () if "extra ==" not in each]
    needs += [f"{library}=={metadata.version(library)}" for library in libraries]
    return wheel_of("coref_beam", _OURS, folder, needs)
