"""Writing brat standoff."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from coref_lib.documents.document import Record
from coref_lib.documents.offsets import OffsetMap
from coref_lib.markup.languages import MARKUPS

CONFIG = """[entities]
Mention

[relations]
Coreference\tArg1:Mention, Arg2:Mention
<OVERLAP>\tArg1:Mention, Arg2:Mention, <OVL-TYPE>:<ANY>

[events]

[attributes]
"""
_ON_ONE_LINE = re.compile(r"\S+(?: +\S+)*")


def as_standoff(record: Record) -> tuple[str, str]:
    """The annotations and their text. Each mention is linked to the one before it in its chain."""
    document = record.document
    if record.source.format in MARKUPS:  # brat would show the markup, and training would read it
        document = replace(document, prose=None)
    offsets = OffsetMap(document)
    text = offsets.text
    if not offsets.is_exact:  # a sentence to a line
        breaks = offsets.starts[document.sentence_starts].tolist()
        text = "".join(f"{text[a : b - 1]}\n" for a, b in pairwise([*breaks, len(text) + 1]))
    in_text = (
        (offsets.slice(start, end) for start, end, _ in chain if start < end)
        for chain in record.coreference.chains
    )
    chains = [sorted({it[:2] for it in chain if it[2].strip()}) for chain in in_text]
    return "".join(_lines(chains, text)), text


def _lines(chains: list[list[tuple[int, int]]], text: str) -> Iterator[str]:
    number = 0
    for chain in chains:
        for place, (start, end) in enumerate(chain):
            number += 1
            # An annotation is one line, so a mention has a fragment between any two line breaks.
            parts = list(_ON_ONE_LINE.finditer(text, start, end))
            offsets = ";".join(f"{part.start()} {part.end()}" for part in parts)
            yield f"T{number}\tMention {offsets}\t{' '.join(part[0] for part in parts)}\n"
            if place:
                yield f"R{number}\tCoreference Arg1:T{number} Arg2:T{number - 1}\n"
