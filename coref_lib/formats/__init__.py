"""File formats, recognised by their content."""

import re

from coref_lib.formats import conll, conllu, jsonlines
from coref_lib.formats.raw import Format

_JSON_LINES = Format(
    name="jsonl",
    recognise=jsonlines.recognise,
    document_start=re.compile(rb"\n[ \t]*\S"),
    identify=jsonlines.identify,
    parse=jsonlines.parse,
    declarations=jsonlines.declarations,
)
FORMATS = {format.name: format for format in (_JSON_LINES, conll.FORMAT, conllu.FORMAT)}
EXPECTED = (
    "CoNLL-2012 with '#begin document', CoNLL-U with 10 tab-separated columns, "
    "or JSON Lines with one document on each line"
)


def recognise(opening: str) -> Format | None:
    """The format of a file that begins with this text."""
    if "\r" in opening.strip() and "\n" not in opening.strip():
        return None
    return next((format for format in FORMATS.values() if format.recognise(opening)), None)
