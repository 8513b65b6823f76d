"""What coref-beam wrote into an input folder, and must not resolve again."""

import re

from coref_lib.formats.files import PARQUET, Piece, Utf8File, ending, is_parquet, named_as
from coref_schemas.stored import Manifest

from ..files import storage
from ..files.json_values import LISTS, MANIFEST, read_manifest

WRITTEN_BY_US = "coref-beam wrote this; to have it read, name it as an input"
SHARDS = "documents/"

_SLASH = re.compile("/")
_ENDINGS = ".html", ".htm", ".json", ".jsonl", ".csv", ".tsv", ".parquet", ".log"
_PASSAGE = "(?:chunk|sentence|quotation)"
_OPENINGS = (
    r'<!doctype html>\n(?:.*\n){4}<meta http-equiv="Content-S.*\n<title>.* · coref-beam</title>',
    *LISTS.values(),
    r'\{\s*"coref_manifest": ',
    rf'\{{"document": .*?, "(?:{_PASSAGE}": 0, "start|entity": 0, "(?:entity_)?name)": ',
    rf'(?:".*"[,\t])?"document"[,\t]"(?:{_PASSAGE}"[,\t]"start|entity"[,\t]"(?:entity_)?name)"',
    r'\{"id": "ce-[0-9a-f]{20}", "name": ',
    r'"id"[,\t]"name"[,\t]"type"[,\t]"aliases"[,\t]"descriptions"',
    r'".*"entities"[,\t](?:"resolved_text"[,\t]"edits"[,\t])?"quotations"\r',
)
_OPENING = re.compile("(?:\ufeff)?(?:{})".format("|".join(_OPENINGS)).encode())
_RESULT = re.compile(rb'"entities": \[(?:\]|\{.{0,400}?"representative": ).*"quotations": ')


def is_a_shard(path: str) -> bool:
    return f"/{SHARDS}part-" in f"/{path}"


def is_own_output(file: Piece, content: Utf8File) -> bool:
    """A file of results that has chains is still a corpus to a job that reads them."""
    if file.kind != "found" or ending(file.path).lower() not in _ENDINGS:
        return False
    if named_as(file.path) == PARQUET:
        return (
            not is_a_shard(file.path)
            and is_parquet(content.opening)
            and _has_our_version(file.path)
        )
    has_results = not file.needs_chains and not is_a_shard(file.path)
    first_line = content.opening.partition(b"\n")[0]
    return bool(_OPENING.match(content.opening) or (has_results and _RESULT.search(first_line)))


def _has_our_version(path: str) -> bool:
    import pyarrow as pa
    import pyarrow.parquet as pq

    from coref_schemas.records import VERSION_KEY

    with storage.open_file(path) as file:
        try:
            return VERSION_KEY in (pq.read_metadata(file).metadata or {})
        except (pa.ArrowException, OSError):
            return False  # its reader says what is wrong


def in_own_folders(paths: list[str], asked: str, needs_chains: bool) -> set[str]:
    """Those that a manifest lists, which then stands for its folder.

    None if the input has nothing else, since then they are what is meant.
    """
    folders = {path.removesuffix(MANIFEST) for path in paths if f"/{path}".endswith(f"/{MANIFEST}")}
    if wildcard := storage.WILDCARD.search(asked):  # a glob need not match the manifests
        ends = ((path, _SLASH.finditer(path, wildcard.start())) for path in paths)
        folders |= {path[: slash.end()] for path, slashes in ends for slash in slashes}
    listed = {
        folder + name
        for folder in folders
        if (manifest := read_manifest(folder or ".")) and not _is_a_corpus(manifest, needs_chains)
        for name in manifest.files
    }
    others = {*paths} - listed - {folder + MANIFEST for folder in folders}
    return listed if others else set()


def _is_a_corpus(manifest: Manifest, needs_chains: bool) -> bool:
    has_chains = manifest.kind == "predictions" or any(n.endswith(".ann") for n in manifest.files)
    return manifest.kind == "documents" or (needs_chains and has_chains)
