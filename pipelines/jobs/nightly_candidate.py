"""Tonight's responses: made by a model, or copied from where another system left them."""

import os
import time

import xxhash

from coref_lib.nightly.gates import Check
from coref_lib.runtime import plugins
from coref_lib.runtime.errors import InputError, counted
from coref_schemas.settings import Candidate, Options, Settings

from ..io.files import storage
from ..io.files.values import MANIFEST, read_manifest
from ..io.inputs.config import load_settings
from ..io.inputs.finding import find_inputs
from ..io.pairs.references import decisions_in
from ..runners.runner import Runner


def model_of(runner: Runner, candidate: Candidate, folder: str) -> tuple[str | None, str]:
    """The model's path or name, and a fingerprint of its file."""
    path = candidate.model
    if candidate.train:
        from .train import train

        settings = load_settings(candidate.train)
        if not settings.train:
            raise InputError("a training config must set 'train'", candidate.train)
        plugins.require_allowed(settings.plugin_names(), runner.plugins)
        train(runner, path := storage.join(folder, "model.coref"), settings)
    return path, xxhash.xxh3_64_hexdigest(runner.model_file(path, Options()).content())


def resolve_set(
    runner: Runner, name: str, key: tuple[str, ...], model: str | None, out: str, settings: Settings
) -> Check:
    from ..io.outputs.destinations import Destinations
    from .predict import predict

    tally = predict(runner, key, Destinations(out), model, settings)
    title = f"{name}: every document resolved"
    if tally.rejected:
        first = tally.first_rejected[0].error()
        detail = f"{counted(tally.rejected, 'documents')} rejected, such as {first}"
        return Check(title, "failed", detail)
    return Check(title, "passed", "none was rejected")


def copy_response(name: str, path: str, max_age_hours: float | None, out: str) -> Check:
    """The copy lets a later night show which errors are new."""
    title = f"{name}: a {'fresh ' if max_age_hours else ''}response"
    try:
        pieces = (piece for split in find_inputs([path]).splits for piece in split.pieces)
        files = [storage.files_at(found)[0] for found in dict.fromkeys(p.path for p in pieces)]
    except InputError as error:
        return Check(title, "failed", str(error))
    oldest = min(files, key=lambda file: file.modified)
    hours = (time.time() - oldest.modified) / 3600
    detail = f"{oldest.path} is {max(hours, 0):.1f} hours old"
    if max_age_hours and hours > max_age_hours:
        return Check(title, "failed", f"{detail}, and {max_age_hours:g} are allowed")
    for name, source in _names_of_copies(path, files).items():
        storage.concatenate([source], storage.join(out, name))
    return Check(title, "passed", detail)


def _names_of_copies(path: str, files: list[storage.File]) -> dict[str, str]:
    """A folder that `predict` wrote stays whole, so that the report has its decisions."""
    if decisions_in(path) and (manifest := read_manifest(path)):
        return {name: storage.join(path, name) for name in (*manifest.files, MANIFEST)}
    return {f"{n:05d}/{os.path.basename(file.path)}": file.path for n, file in enumerate(files)}
