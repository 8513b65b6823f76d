"""A treebank's words as people read them."""

import re

from coref_lib.documents.treebank_notation import BRACKETS

_BRACKET = re.compile("|".join(BRACKETS), re.IGNORECASE | re.ASCII)  # heads are in lower case


def as_shown(text: str) -> str:
    """With its brackets, also those inside a word such as friend-LRB-s-RRB-."""
    return _BRACKET.sub(lambda found: BRACKETS[found[0].upper()], text) if "-" in text else text
