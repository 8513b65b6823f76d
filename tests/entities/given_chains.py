"""Chains that are given, so that no unsure model hides a fault."""

import re

from coref_lib.documents.document import NODE_STEP, Coreference, Record, Source, Span
from coref_lib.documents.offsets import OffsetMap
from coref_lib.entities.resolution import Resolution
from coref_lib.formats.raw_text.rows import unparsed
from coref_lib.mentions.constituents import head_of
from coref_lib.syntax.parser import find_parser, with_syntax
from coref_schemas.settings import Options


def resolution(marked, markup=None, **options):
    """Mentions are in braces, and a digit after the first brace says of which entity."""
    text, opened, bounds = "", [], {}
    for part in re.split(r"(\{\d?|\})", marked):
        if part.startswith("{"):
            opened.append((part[1:], len(text)))
        elif part == "}":
            entity, start = opened.pop()
            bounds.setdefault(entity, []).append((start, len(text)))
        else:
            text += part
    (document,) = with_syntax([unparsed("d", text, markup, {})], find_parser(None))
    offsets = OffsetMap(document)

    def span(start, end):
        return Span(int((offsets.ends <= start).sum()), int((offsets.starts < end).sum()))

    chains = sorted(sorted(span(*each) for each in chain) for chain in bounds.values())
    heads = {s: head_of(s, document.heads, document.tags) * NODE_STEP for c in chains for s in c}
    record = Record(document, Coreference(chains, heads), Source("", "text", text))
    return Resolution(record, Options(min_confidence=0, **options))
