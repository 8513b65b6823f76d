"""The stage from records to the text that is written."""

import re
from collections import Counter
from typing import NamedTuple

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Record
from coref_lib.documents.tally import Tally, first_messages
from coref_lib.entities.naming import Placed
from coref_lib.entities.rewriting import with_tags
from coref_lib.formats.conversion import render
from coref_lib.runtime.errors import quoted
from coref_schemas import WRITTEN_FORMATS

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Style(NamedTuple):
    format: str | None  # None keeps the format of each input, or is JSON Lines if we only read it
    new_chains: bool = True
    replace_pronouns: bool = False
    warns_of_losses: bool = True


class Rendered(NamedTuple):
    record: Record
    format: str
    text: str


def render_batch(batch: Batch[Record], style: Style) -> Batch[Rendered]:
    warnings: set[str] = set()

    def rendered(record: Record) -> Rendered:
        own = record.source.format
        name = style.format or (own if own in WRITTEN_FORMATS else "jsonl")
        text, lost = render(record, name, style.new_chains, style.replace_pronouns)
        warnings.update(
            f".{name} output leaves out {loss}" for loss in lost if style.warns_of_losses
        )
        warnings.update(f"{quoted(record.document.id)}: {n}" for n in record.coreference.notes)
        return Rendered(record, name, text)

    done = batch.map(rendered)
    words = sum(len(item.record.document.words) for item in done.items)
    entities = sum(len(item.record.coreference.chains) for item in done.items)
    counts = Counter(documents=len(done.items), words=words, entities=entities)
    return done.noting(Tally(counts, first_messages(warnings)))


def for_a_terminal(record: Record) -> str:
    """The text with its entities tagged, and without the control characters that it would obey."""
    placed = Placed(record.document)
    tagged = with_tags(placed.text, placed.entities(record.coreference)).strip()
    lines = re.sub(r"\r\n?", "\n", tagged)
    return _CONTROL.sub("\ufffd", f"# {record.document.id}\n{lines}\n\n")
