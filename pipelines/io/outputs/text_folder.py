"""A folder with files for each text: the text rewritten, or brat's pair."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence

from coref_lib.entities.resolution import Resolution
from coref_lib.formats.annotated import brat
from coref_lib.formats.files import CONVERTED, ending, is_named_as_text, named_as
from coref_lib.formats.output.brat import CONFIG, as_standoff
from coref_lib.formats.output.rows import short_id
from coref_lib.formats.raw_text.rows import given_fields
from coref_lib.markup.languages import MARKUP_OF_ENDING, declared_encoding
from coref_lib.markup.prose import HTML
from coref_schemas.stored import Json

from ..files import storage
from ..files.json_values import MANIFEST
from ..files.storage import WORK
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
        stem = _within(name) if named_as(source.path) == CONVERTED else _safe(name)
    text = resolution.resolved_text
    declared = source.format == HTML and declared_encoding(text)
    if declared and declared.name != "utf-8":
        text = f"\ufeff{text}"  # which overrules the declaration, in a browser too
    yield {"stem": stem or "_", "ending": suffix, "text": text}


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


def _folded(name: str) -> str:
    """Some file systems ignore letter case, and how an accent is encoded."""
    return unicodedata.normalize("NFD", name.casefold())


class _FreeNames:
    """A name that a file or folder already has gets a number: x.txt, x-2.txt, x.txt-2/y.txt."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._shared: set[str] = set()  # those of the taken that are folders
        self._numbers = Counter[str]()
        self._folders = {"": ""}  # by the name that was wanted

    def stem_for(self, wanted: str, endings: Sequence[str]) -> str:
        """One that is free with each of the endings."""
        folder, _, name = wanted.rpartition("/")
        stem = first = self._folder_for(folder) + name
        while not all(self._is_free(stem + ending) for ending in endings):
            self._numbers[key := _folded(first + endings[0])] += 1
            stem = f"{first}-{self._numbers[key] + 1}"
        self._taken.update(_folded(stem + ending) for ending in endings)
        return stem

    def _folder_for(self, wanted: str) -> str:
        """Folders that differ only in letter case may both be there, or be one."""
        if wanted not in self._folders:
            above, _, name = wanted.rpartition("/")
            path = self._folder_for(above) + name
            if _folded(path) not in self._shared:
                path = self.stem_for(wanted, [""])
                self._shared.add(_folded(path))
            self._folders[wanted] = f"{path}/"
        return self._folders[wanted]

    def _is_free(self, path: str) -> bool:
        name = _folded(path.rpartition("/")[2])
        is_reserved = name in (MANIFEST, *brat.CONFIG_FILES) or name.endswith(WORK)
        return not is_reserved and _folded(path) not in self._taken


def write_texts(shards: list[str], folder: str, is_brat: bool) -> None:
    names = _FreeNames()
    for row in rows_in(shards):
        contents = {row["ending"]: row["text"]}
        if is_brat:
            contents[brat.ANNOTATIONS] = row["annotations"]
        stem = names.stem_for(row["stem"], list(contents))
        for suffix, content in contents.items():
            storage.write(storage.join(folder, stem + suffix), content.encode())
    if is_brat:
        storage.write(storage.join(folder, brat.CONFIG_FILES[0]), CONFIG.encode())
