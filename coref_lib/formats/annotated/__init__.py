"""Readers of corpora, whose documents have words or chains; and telling their formats apart."""

import re

from coref_lib.formats.annotated import conll, conllu, conllu_plus, jsonlines
from coref_lib.formats.annotated.format import Format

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
FORMATS = {
    format.name: format for format in (_JSON_LINES, conll.FORMAT, conllu_plus.FORMAT, conllu.FORMAT)
}
_UP_TO_ITS_CONTENT = re.compile(r"(?:\s*+#.*+)*+\s*+.*+")


def recognise(opening: str) -> Format | None:
    """The format of a file that begins with this text."""
    if "\r" in opening.strip() and "\n" not in opening.strip():
        return None
    return next((format for format in FORMATS.values() if format.recognise(opening)), None)


def recognise_at_the_top(opening: str) -> Format | None:
    """Further down, a format's lines may be an example in a text or a program."""
    top = _UP_TO_ITS_CONTENT.match(opening)
    return recognise(top[0]) if top else None
