"""A folder with files for each text: the text rewritten, or brat's pair."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import count

from coref_lib.entities.resolution import Resolution
from coref_lib.formats import brat
from coref_lib.formats.composed_brat import CONFIG, as_standoff
from coref_lib.formats.pieces import ending, is_named_as_text
from coref_lib.formats.result_rows import short_id
from coref_lib.formats.rows import given_fields
from coref_lib.markup.languages import MARKUP_OF_ENDING
from coref_schemas.stored import Json

from ..files import storage
from ..files.manifests import TEXTS
from .folders import publish_folder
from .row_files import rows_in

_UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|\[]|^\.')
_LONGEST = 200  # bytes, of the 255 that a name may have
_DEEPEST = 8  # folders


def text_rows(resolution: Resolution) -> Iterator[Json]:
    """A file keeps its folders and its ending. A row is named by its id, which is never a path."""
    source, name = resolution.record.source, resolution.record.document.id
    if is_named_as_text(source.path) and given_fields(source).keys() == {"id", "text"}:
        suffix = ending(source.path)
        stem = _within(name.removesuffix(suffix))
    else:
        endings = (e for e, markup in MARKUP_OF_ENDING.items() if markup == source.format)
        suffix = next(endings, ".txt")
        stem = _safe(name)
    yield {"stem": stem or "_", "ending": suffix, "text": resolution.resolved_text}


def brat_rows(resolution: Resolution) -> Iterator[Json]:
    """A slash in a name makes a folder, so that the name is the same when it is read again."""
    annotations, text = as_standoff(resolution.record)
    parts = _within(short_id(resolution.record.document)).split("/")
    stem = "/".join(map(_safe, parts[-_DEEPEST:]))
    yield {"stem": stem or "_", "ending": brat.TEXT, "text": text, "annotations": annotations}


def _within(path: str) -> str:
    return "/".join(part for part in path.split("/") if part.strip("."))


def _safe(name: str) -> str:
    return _UNSAFE.sub("_", name).encode()[:_LONGEST].decode(errors="ignore")


def publish_texts(shards: list[str], folder: str, is_brat: bool) -> None:
    uses = Counter[str]()  # without letter case, which some file systems ignore
    with publish_folder(folder, TEXTS, overwrite=True) as staged:
        for row in rows_in(shards):
            name = wanted = row["stem"] + row["ending"]
            numbers = count(uses[wanted.casefold()] + 1)
            while name.casefold() in uses:
                name = f"{row['stem']}-{next(numbers)}{row['ending']}"
            uses.update({wanted.casefold(), name.casefold()})
            storage.write(staged / name, row["text"].encode())
            if "annotations" in row:
                beside = name.removesuffix(brat.TEXT) + brat.ANNOTATIONS
                storage.write(staged / beside, row["annotations"].encode())
        if is_brat:
            storage.write(staged / brat.CONFIG_FILES[0], CONFIG.encode())
