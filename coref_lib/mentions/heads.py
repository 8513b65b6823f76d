"""The head word of any span, for mentions that come from a file and not from our rules."""

from coref_lib.documents.document import Document, Span
from coref_lib.mentions import constituents
from coref_lib.mentions.head_rules import PUNCTUATION


def governors_of(document: Document) -> list[int] | None:
    if document.heads is None and document.constituents and document.tags:
        return constituents.dependencies(document)[0]
    return document.heads


def head_of(span: Span, governors: list[int], tags: list[str] | None) -> int:
    """The word that is governed from outside the span; of several, the first that is a noun."""
    words = range(span.start, span.end)
    roots = [word for word in words if governors[word] not in words]
    if tags is None or len(roots) == 1:
        return roots[0]
    return min(roots, key=lambda w: (tags[w] in PUNCTUATION, not tags[w].startswith(("NN", "PRP"))))
