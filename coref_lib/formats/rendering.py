"""The stage from records to the text that is written."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from coref_lib.documents.batches import Batch, Tally, first_messages
from coref_lib.documents.document import Record
from coref_lib.entities.resolution import Resolution
from coref_lib.entities.tagging import with_tags
from coref_lib.formats.conversion import lost_in_standoff, render
from coref_lib.runtime.errors import quoted
from coref_schemas import WRITTEN_FORMATS

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Style(NamedTuple):
    format: str | None  # None keeps the format of each input, or is JSON Lines if we only read it
    new_chains: bool = True
    writes_documents: bool = True


class Rendered(NamedTuple):
    record: Record
    resolution: Resolution
    format: str
    text: str


def render_batch(batch: Batch[Resolution], style: Style) -> Batch[Rendered]:
    warnings: set[str] = set()

    def rendered(resolution: Resolution) -> Rendered:
        record, own, text = resolution.record, resolution.record.source.format, ""
        name = style.format or (own if own in WRITTEN_FORMATS else "jsonl")
        if style.writes_documents:
            text, lost = render(resolution, name, style.new_chains)
            warnings.update(f".{name} output leaves out {loss}" for loss in lost)
        elif name == "brat":
            warnings.update(f"brat leaves out {loss}" for loss in lost_in_standoff(record))
        warnings.update(f"{quoted(record.document.id)}: {n}" for n in record.coreference.notes)
        return Rendered(record, resolution, name, text)

    return batch.map(rendered).noting(Tally(warnings=first_messages(warnings)))


def with_counts(batch: Batch[Record]) -> Batch[Record]:
    words = sum(len(record.document.words) for record in batch.items)
    entities = sum(len(record.coreference.chains) for record in batch.items)
    return batch.noting(Tally(Counter(documents=len(batch.items), words=words, entities=entities)))


def for_a_terminal(resolution: Resolution) -> Iterator[str]:
    """The text with its entities tagged, and without the control characters that it would obey."""
    tagged = with_tags(resolution.cast.placed.text, resolution.cast.entities).strip()
    lines = re.sub(r"\r\n?", "\n", tagged)
    yield _CONTROL.sub("\ufffd", f"# {resolution.record.document.id}\n{lines}\n\n")
