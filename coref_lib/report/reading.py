"""The page of `predict --html`. It holds its documents, or loads them from scripts in a folder."""

import base64
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from typing import NamedTuple

from jinja2.utils import htmlsafe_json_dumps

from coref_lib.entities.resolution import Resolution
from coref_lib.report.pages import templates
from coref_lib.report.reading_data import catalogue_entry, document_data

PART_BYTES = 4 << 20
_SCRIPTS = (
    "assets/page.js",
    "assets/text.js",
    "templates/reading-documents.js",
    "templates/reading-text.js",
    "templates/reading-lists.js",
    "templates/reading.js",
)
_STYLES = "assets/report.css", "templates/reading.css"


class Part(NamedTuple):
    """Documents that the page loads together. Their catalogue is small, and loads without them."""

    size: int
    arrays: dict[str, bytes]  # of JSON, by the names under which the page asks for them

    def scripts(self) -> Iterator[tuple[str, bytes]]:
        """With their files' names. A page on a disk may run a script, but not fetch data."""
        for name, array in self.arrays.items():
            yield f"{name}.js", b"document.currentScript.rows = %s;\n" % array


def page_lines(resolution: Resolution) -> Iterator[str]:
    """A document's entry in the catalogue and its data, as JSON that is safe inside a script."""
    for value in (catalogue_entry(resolution), document_data(resolution)):
        yield f"{htmlsafe_json_dumps(value, separators=(',', ':'), ensure_ascii=False)}\n"


def parts_of(lines: Iterator[bytes]) -> Iterator[Part]:
    """Of the lines from `page_lines`."""
    for number, pairs in enumerate(_runs(zip(lines, lines, strict=True))):
        names = f"catalogue-{number}", f"documents-{number}"
        arrays = (b"[%s]" % b",".join(column) for column in zip(*pairs, strict=True))
        yield Part(len(pairs), dict(zip(names, arrays, strict=True)))


def _runs(pairs: Iterable[tuple[bytes, bytes]]) -> Iterator[list[tuple[bytes, bytes]]]:
    run, size = [], 0
    for pair in pairs:
        run.append(pair)
        if (size := size + sum(map(len, pair))) >= PART_BYTES:
            yield run
            run, size = [], 0
    if run:
        yield run


def page_holding(parts: Sequence[Part], language: str) -> Iterator[str]:
    arrays = ((name, array.decode()) for part in parts for name, array in part.arrays.items())
    return _page([part.size for part in parts], language, arrays, None)


def page_beside(folder: str, sizes: Sequence[int], language: str) -> Iterator[str]:
    """`folder` is the name of the one that has the parts' scripts."""
    return _page(sizes, language, (), folder)


def _page(
    sizes: Sequence[int], language: str, arrays: Iterable[tuple[str, str]], folder: str | None
) -> Iterator[str]:
    """It may run its own script, and no other unless that one loads it from the folder."""
    script, style = ("\n".join(map(_asset, paths)) for paths in (_SCRIPTS, _STYLES))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    fields = {"script": script, "style": style, "digest": digest, "language": language}
    template = templates().get_template("reading.html")
    return template.generate(fields, sizes=sizes, arrays=arrays, folder=folder)


def _asset(path: str) -> str:
    return files("coref_lib.report").joinpath(path).read_text(encoding="utf-8")
