"""Word, PowerPoint and EPUB by markitdown, PDF by its pdfminer, and e-mail."""

import io
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO
from unicodedata import normalize
from zipfile import BadZipFile, ZipFile

from coref_lib.documents import limits
from coref_lib.documents.batches import Aside, Rejection, Remark
from coref_lib.documents.document import Record
from coref_lib.formats.files import Columns, Piece, Utf8File, ending
from coref_lib.formats.raw_text.messages import read_message
from coref_lib.formats.raw_text.rows import record_of
from coref_lib.markup.prose import MARKDOWN
from coref_lib.runtime.errors import InputError, counted, how_to_install, printable

_MEBIBYTES = f"{limits.CONVERTED_BYTES >> 20} MiB"
_QUOTING = "Quote", "Intense Quote", "Block Text", "Quotations"  # of Word and LibreOffice
_STYLES = {"Title": "h1:fresh"} | dict.fromkeys(_QUOTING, "blockquote > p:fresh")
_QUOTED = ":is(p, div, aside):is([class*=quote i], [class*=epigraph i])"
_OPTIONS = {
    "style_map": "\n".join(f"p[style-name='{name}'] => {tag}" for name, tag in _STYLES.items()),
    "table_infer_header": True,
}
# markitdown gives a slide's bullets, and a book's title and authors, as lines of one paragraph.
_RUN_ON = {
    ".pptx": re.compile(r"(?<!\|)\n+|\n+(?!\|)"),
    ".epub": re.compile(r"\n+(?=\*\*\w+:\*\* )"),
}
_NO_TEXT = re.compile(r"<!-- Slide number: \d+ -->|!\[\]\([^()]*\)")
_LIGATURES = {code: normalize("NFKC", chr(code)) for code in range(ord("ﬀ"), ord("ﬆ") + 1)}


def read_converted(piece: Piece, content: Utf8File) -> Iterator[Record | Aside]:
    """One that cannot be converted says nothing of the other files, so it never stops a job."""
    kind, unread = ending(piece.path).lower(), ""
    try:
        data = content.whole(limits.CONVERTED_BYTES, f"the file is larger than {_MEBIBYTES}")
        if kind == ".eml":
            fields, markup, attached = read_message(data, piece.encoding)
            unread = f"{counted(attached, 'attachments')}, unread" if attached else ""
        elif kind == ".pdf":
            fields, markup = {"text": _as_text(data)}, None
            blank = sum(not page.strip() for page in fields["text"].split("\f")[:-1])
            unread = f"{counted(blank, 'pages')} without text, blank or scanned" if blank else ""
        else:
            fields, markup = _as_markdown(data, kind), MARKDOWN
        named = piece.columns and piece.columns.markup
        yield record_of(
            {"id": piece.name} | fields, Columns(markup=named or markup), str, piece.path
        )
    except InputError as error:
        yield Rejection.of(error, piece.path, None, piece.name)._replace(is_of_its_format=True)
    if unread:
        yield Remark(str(InputError(f"it has {unread}", piece.path)))


def _as_text(data: bytes) -> str:
    """markitdown would take a typeset page for a form, and run all of the file's words together."""
    with _converting(".pdf"):
        from pdfminer.high_level import extract_text

        logging.getLogger("pdfminer").setLevel(logging.ERROR)  # it would remark on every font
        text = extract_text(io.BytesIO(data))
    if not text.strip():
        raise InputError("this PDF has no text; if it is scanned, run it through OCR first")
    return text.translate(_LIGATURES)


def _as_markdown(data: bytes, kind: str) -> dict[str, str]:
    _refuse_to_expand(data)
    with _converting(kind):
        from markitdown import StreamInfo, converters

        converter = getattr(converters, f"{kind[1:].title()}Converter")()
        if kind == ".epub":
            _refuse_drm(data)
            converter._html_converter = _Chapters()
        result = converter.convert(io.BytesIO(data), StreamInfo(extension=kind), **_OPTIONS)
    text = _RUN_ON[kind].sub("\n\n", result.markdown) if kind in _RUN_ON else result.markdown
    if not _NO_TEXT.sub("", text).strip():
        raise InputError("this file has no text; if it holds scans, run them through OCR first")
    return {"text": text} | ({"title": result.title} if result.title else {})


class _Chapters:
    """markitdown reads each as UTF-8, and drops the classes that mark quotations."""

    def convert(self, chapter: BinaryIO, *_: object, **options: Any) -> Any:
        from bs4 import BeautifulSoup
        from markitdown.converters import HtmlConverter

        page = BeautifulSoup(chapter, "html.parser")
        for quotation in page.select(_QUOTED):
            quotation.wrap(page.new_tag("blockquote"))
        return HtmlConverter().convert_string(str(page), **options)


def _refuse_drm(data: bytes) -> None:
    """Fonts are listed there too, in books that anyone can read."""
    book, listing = ZipFile(io.BytesIO(data)), "META-INF/encryption.xml"
    if listing in book.namelist() and re.search(rb"(?i)URI=.[^>]*\.x?html?\b", book.read(listing)):
        raise ValueError("its chapters are encrypted")


@contextmanager
def _converting(kind: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each format's library has its own
        if isinstance(error, ImportError) or isinstance(error.__cause__, ImportError):
            cause = f"{kind} files need a converter; run: {how_to_install('documents')}"
        else:
            why = printable(str(error).partition("\n")[0][:200]) or repr(error)
            cause = f"this is not a valid {kind} file, or is damaged, locked or too large: {why}"
        raise InputError(cause) from error


def _refuse_to_expand(data: bytes) -> None:
    """No member gives more than the size that it declares."""
    size = 0
    with suppress(BadZipFile, NotImplementedError, ValueError):
        size = sum(member.file_size for member in ZipFile(io.BytesIO(data)).infolist())
    if size > limits.CONVERTED_BYTES:
        raise InputError(f"the file expands to more than {_MEBIBYTES}")
    if size > max(limits.EXPANDED_BYTES, limits.EXPANSION * len(data)):
        raise InputError(f"the file expands more than {limits.EXPANSION} times")
