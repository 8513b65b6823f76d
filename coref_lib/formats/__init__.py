"""File formats, recognised by their content."""

from coref_lib.formats import conll, conllu
from coref_lib.formats.raw import Format

FORMATS = {format.name: format for format in (conll.FORMAT, conllu.FORMAT)}
EXPECTED = "CoNLL-2012 with '#begin document', or CoNLL-U with 10 tab-separated columns"


def recognise(opening: str) -> Format | None:
    """The format of a file that begins with this text."""
    if "\r" in opening and "\n" not in opening.rstrip():
        return None
    return next((format for format in FORMATS.values() if format.recognise(opening)), None)
