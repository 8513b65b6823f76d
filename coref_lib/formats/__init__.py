"""File formats, recognised by their content."""

import re

from coref_lib.formats import conll, conllu, jsonlines
from coref_lib.formats.raw import Format

_JSON_LINES = Format(
    name="jsonl",
    described="JSON Lines with one document on each line",
    recognise=jsonlines.recognise,
    document_start=re.compile(rb"\n[ \t]*\S"),
    identify=jsonlines.identify,
    parse=jsonlines.parse,
    declarations=jsonlines.declarations,
)
# The first that recognises a file reads it.
FORMATS = {format.name: format for format in (_JSON_LINES, conll.FORMAT, conllu.FORMAT)}


def recognise(opening: str) -> Format | None:
    """The format of a file that begins with this text."""
    if "\r" in opening.strip() and "\n" not in opening.strip():
        return None
    return next((format for format in FORMATS.values() if format.recognise(opening)), None)
