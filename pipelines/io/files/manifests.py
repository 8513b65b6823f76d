"""The file that says that coref wrote a folder, and that the folder is complete."""

import json

from coref_lib.runtime.errors import InputError
from coref_schemas import MANIFEST_VERSION
from coref_schemas.stored import Manifest

from . import storage

MANIFEST = "manifest.json"
REJECTED, PASSED_OVER = "rejected.jsonl", "passed-over.log"  # in an output, or beside it
# How each of those lists begins.
LISTS = {REJECTED: r'\{"path": ".*", "line": .*"cause": ', PASSED_OVER: r"passed over .*: "}
TEXTS = "texts"  # the kind of folder that holds plain files


def read_manifest(folder: str, name: str = MANIFEST) -> Manifest | None:
    """None for any path but a folder that coref wrote."""
    path = storage.join(folder, name)
    if not storage.is_file(path):
        return None
    try:
        fields = json.loads(storage.read(path))
        is_later = fields["coref_manifest"] > MANIFEST_VERSION
        manifest = None if is_later else Manifest(**fields)
    except (ValueError, LookupError, TypeError):
        return None
    if manifest is None:
        raise InputError("a later coref-beam wrote this folder; upgrade to read it", path)
    if manifest.kind != TEXTS:  # the first release, on Windows, wrote that system's separator
        manifest.files = {name.replace("\\", "/"): size for name, size in manifest.files.items()}
    if any({"", ".."} & {*name.split("/")} for name in manifest.files):
        raise InputError("the manifest lists a file outside its folder", path)
    return manifest
