"""brat's pairs of files. The annotations stand for both, and are read as a line of JSON."""

import json
import os
from collections.abc import Iterator

from coref_lib.documents import limits
from coref_lib.documents.batches import Aside, Rejection, Remark
from coref_lib.formats.annotated import brat
from coref_lib.formats.files import Piece, Utf8File, decode_exactly, ending, stem
from coref_lib.formats.raw_text.rows import checked_text
from coref_lib.runtime.errors import InputError, as_text

from ..files import decoding, storage
from ..files.json_values import MANIFEST

_BESIDE = *brat.CONFIG_FILES, MANIFEST


def is_standoff(file: Piece) -> bool:
    return file.kind != "other" and ending(file.path) == brat.ANNOTATIONS


def _text_beside(path: str) -> str:
    return stem(path) + brat.TEXT + path[len(stem(path) + brat.ANNOTATIONS) :]


def paired(files: dict[Piece, int], wants_text_alone: bool) -> dict[Piece, int]:
    """One file of each pair, with the size of its text, and nothing else of brat's or ours."""
    texts = {_text_beside(file.path): file.path for file in files if is_standoff(file)}
    if not texts:
        return files
    sizes = {texts[file.path]: size for file, size in files.items() if file.path in texts}
    left_out = sizes if wants_text_alone else texts
    return {
        file: sizes.get(file.path, size)
        for file, size in files.items()
        if file.path not in left_out and os.path.basename(file.path) not in _BESIDE
    }


def _whole(path: str, encoding: str | None) -> str:
    too_large = f"the file is larger than {limits.DOCUMENT_BYTES >> 20} MiB"
    content = decoding.as_utf8(path, encoding)
    return decode_exactly(content.whole(limits.DOCUMENT_BYTES, too_large))


def opened(file: Piece) -> Iterator[tuple[Piece, Utf8File] | Aside]:
    """What to read for a piece, which is nearly always itself, and anything to say of it."""
    content = decoding.content_of(file)
    if not is_standoff(file):
        yield file, content
        return
    text = file._replace(path=_text_beside(file.path))
    try:
        if not storage.is_file(text.path):
            name = os.path.basename(text.path)
            yield file.unusable(f"brat's annotations need their text, {name}, beside them")
        elif brat.recognise(content.opening.decode("utf-8-sig", "replace")):
            yield from _as_json_lines(file, text.path)
        else:
            yield file.unusable("these annotations are not in brat's format")
            if file.columns and file.kind == "found":
                yield text, decoding.content_of(text)
    except InputError as error:
        yield Rejection.of(error, file.path, error.line)


def _as_json_lines(file: Piece, path: str) -> Iterator[tuple[Piece, Utf8File] | Remark]:
    try:
        text = checked_text(_whole(path, file.encoding))
    except InputError as error:
        fault = InputError(error.cause, os.path.basename(path), error.line)
        raise InputError(f"its text cannot be used: {fault}") from None
    text, clusters, notes = brat.read(_whole(file.path, file.encoding), text)
    line = json.dumps({"id": as_text(file.name), "text": text, "clusters": clusters}).encode()
    yield from (Remark(str(InputError(note, file.path))) for note in notes)
    yield file._replace(columns=None), Utf8File(file.path, lambda start: iter([line + b"\n"]))
