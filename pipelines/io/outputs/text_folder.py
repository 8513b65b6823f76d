"""A folder with each rewritten text as a file."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import count

from coref_lib.entities.resolution import Resolution
from coref_lib.formats.pieces import ending, is_named_as_text
from coref_lib.formats.rows import given_fields
from coref_lib.markup.languages import MARKUP_OF_ENDING
from coref_schemas.stored import Json

from ..files import storage
from ..files.manifests import TEXTS
from .folders import publish_folder
from .row_files import rows_in

_UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|\[]|^\.')
_LONGEST = 200  # bytes, of the 255 that a name may have


def text_rows(resolution: Resolution) -> Iterator[Json]:
    """A file keeps its folders and its ending. A row is named by its id, which is never a path."""
    source, name = resolution.record.source, resolution.record.document.id
    if is_named_as_text(source.path) and given_fields(source).keys() == {"id", "text"}:
        suffix = ending(source.path)
        stem = "/".join(part for part in name.removesuffix(suffix).split("/") if part.strip("."))
    else:
        endings = (e for e, markup in MARKUP_OF_ENDING.items() if markup == source.format)
        suffix = next(endings, ".txt")
        stem = _UNSAFE.sub("_", name).encode()[:_LONGEST].decode(errors="ignore")
    yield {"stem": stem or "_", "ending": suffix, "text": resolution.resolved_text}


def publish_texts(shards: list[str], folder: str) -> None:
    uses = Counter[str]()  # without letter case, which some file systems ignore
    with publish_folder(folder, TEXTS, overwrite=True) as staged:
        for row in rows_in(shards):
            name = wanted = row["stem"] + row["ending"]
            numbers = count(uses[wanted.casefold()] + 1)
            while name.casefold() in uses:
                name = f"{row['stem']}-{next(numbers)}{row['ending']}"
            uses.update({wanted.casefold(), name.casefold()})
            storage.write(staged / name, row["text"].encode())
