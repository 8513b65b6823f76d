"""s2e-coref's preds.jsonl: a line with every document's clusters, and one with their subtokens."""

import json
import re
from collections.abc import Iterator
from typing import Any

from coref_lib.documents import limits
from coref_lib.formats.annotated import jsonlines
from coref_lib.formats.files import Utf8File, decode
from coref_lib.runtime.errors import InputError, quoted

_OPENING = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"[^"\n]+"\s*:\s*\[\s*(?:\]|\[\s*\[\s*\d+\s*,)')


def recognise(opening: bytes) -> bool:
    first_line = opening.lstrip().partition(b"\n")[0].decode("utf-8-sig", "replace")
    return bool(_OPENING.match(opening)) and not jsonlines.recognise(first_line)


def as_json_lines(content: Utf8File) -> Utf8File:
    """A document on each line, with `_` for its words, which the file lacks."""
    too_large = f"s2e's predictions may have {limits.DOCUMENT_BYTES >> 20} MiB"
    lines = decode(content.whole(limits.DOCUMENT_BYTES, too_large)).strip().split("\n")
    if len(lines) < 2:
        raise InputError("s2e's predictions need a second line, which maps subtokens to words")
    clusters, *maps = (jsonlines.load(line) for line in lines if line.strip())
    data = "".join(_line(name, own, maps) for name, own in clusters.items()).encode()

    def read(start: int) -> Iterator[bytes]:
        yield data[start:]

    return Utf8File(content.path, read)


def _line(name: str, clusters: Any, maps: list[dict[str, Any]]) -> str:
    """Its successors add a third line, from words with the speakers' names to those without."""

    def word_of(offset: int) -> int:
        for numbers in maps:
            if offset < 0:
                raise IndexError(offset)
            offset = numbers[name][offset]
        return offset

    try:
        count = max((n for n in maps[-1][name] if n is not None), default=-1) + 1
        spans = [[[word_of(start), word_of(end)] for start, end in each] for each in clusters]
        words = ["_"] * min(count, limits.DOCUMENT_WORDS + 1)
    except (LookupError, TypeError, ValueError):
        cause = f"the clusters of {quoted(name)} do not fit its map from subtokens to words"
        raise InputError(cause, line=1) from None
    return json.dumps({"doc_key": name, "sentences": [words], "predicted_clusters": spans}) + "\n"
