"""The file that says that coref wrote a folder, and that the folder is complete."""

from coref_lib.runtime.errors import InputError
from coref_schemas import MANIFEST_VERSION
from coref_schemas.stored import Manifest

from . import storage
from .values import read_value

MANIFEST = "manifest.json"


def read_manifest(folder: str, name: str = MANIFEST) -> Manifest | None:
    """None for any path but a folder that coref wrote."""
    path = storage.join(folder, name)
    if not storage.is_file(path):
        return None
    try:
        manifest = read_value(path, Manifest)
    except ValueError:
        return None
    if manifest.coref_manifest > MANIFEST_VERSION:
        raise InputError("a later coref-beam wrote this folder; upgrade to read it", path)
    if any({"", ".."} & {*name.split("/")} for name in manifest.files):
        raise InputError("the manifest lists a file outside its folder", path)
    return manifest
