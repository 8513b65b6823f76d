"""Word, PowerPoint and EPUB by markitdown, PDF by its pdfminer, and e-mail by Python's parser."""

import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from unicodedata import normalize
from zipfile import BadZipFile, ZipFile

import webencodings

from coref_lib.documents import limits
from coref_lib.documents.batches import Aside, Rejection, Remark
from coref_lib.documents.document import Record
from coref_lib.formats.files import Columns, Piece, Utf8File, ending
from coref_lib.formats.raw_text.rows import record_of
from coref_lib.markup.prose import HTML, MARKDOWN
from coref_lib.runtime.errors import InputError, counted, printable, quoted

_MEBIBYTES = f"{limits.CONVERTED_BYTES >> 20} MiB"
_HEADERS = {"title": "subject", "from": "from", "to": "to", "date": "date"}
_LIGATURES = {code: normalize("NFKC", chr(code)) for code in range(ord("ﬀ"), ord("ﬆ") + 1)}


def read_converted(piece: Piece, content: Utf8File) -> Iterator[Record | Aside]:
    """One that cannot be converted says nothing of the other files, so it never stops a job."""
    kind, attached = ending(piece.path).lower(), 0
    try:
        data = content.whole(limits.CONVERTED_BYTES, f"the file is larger than {_MEBIBYTES}")
        if kind == ".eml":
            fields, markup, attached = _message(data, piece.encoding)
        elif kind == ".pdf":
            fields, markup = {"text": _as_text(data)}, None
        else:
            fields, markup = _as_markdown(data, kind), MARKDOWN
        named = piece.columns and piece.columns.markup
        yield record_of(
            {"id": piece.name} | fields, Columns(markup=named or markup), str, piece.path
        )
    except InputError as error:
        yield Rejection.of(error, piece.path, None, piece.name)._replace(is_of_its_format=True)
    if attached:
        yield Remark(
            str(InputError(f"it has {counted(attached, 'attachments')}, unread", piece.path))
        )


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
        result = converter.convert(io.BytesIO(data), StreamInfo(extension=kind))
    return {"text": result.markdown} | ({"title": result.title} if result.title else {})


@contextmanager
def _converting(kind: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each format's library has its own
        if isinstance(error, ImportError) or isinstance(error.__cause__, ImportError):
            cause = (
                f"{kind} files need the extra `documents`: pip install '.[documents]' in a clone"
            )
        else:
            why = printable(str(error).partition("\n")[0][:200]) or repr(error)
            cause = f"this is no {kind} file, or is damaged, locked or too large: {why}"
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


def _message(data: bytes, encoding: str | None) -> tuple[dict[str, str], str | None, int]:
    """Its fields, the markup of its body, and the number of its attachments."""
    import email.policy

    try:
        message = email.message_from_bytes(
            data.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default
        )
        body: Any = message.get_body(("plain", "html"))
        fields = {name: str(message[key]) for name, key in _HEADERS.items() if key in message}
    except Exception as error:  # such as for parts that nest without end
        raise InputError(f"this message cannot be parsed: {error!r}") from error
    if body is None:
        raise InputError("this message has no text")
    charset = body.get_content_charset() or encoding or "utf-8"
    try:
        codec = getattr(webencodings.lookup(charset), "codec_info", None)
        text = body.get_payload(decode=True).decode(codec.name if codec else charset)
    except (LookupError, ValueError):
        cause = f"its text is not in {quoted(charset)}; if it declares none, pass --encoding"
        raise InputError(cause) from None
    markup = HTML if body.get_content_subtype() == "html" else None
    return {"text": text} | fields, markup, sum(1 for _ in message.iter_attachments())
