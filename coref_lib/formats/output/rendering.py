"""A resolved document as text in any format, with a list of what that format cannot hold."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from coref_lib.documents.batches import Batch, Tally, first_messages
from coref_lib.documents.document import Chains, Record, Span, without_crossings
from coref_lib.entities.resolution import Resolution
from coref_lib.entities.results import with_tags
from coref_lib.formats.annotated import conllu, jsonlines
from coref_lib.formats.annotated.corefud import OVERFLOW
from coref_lib.formats.annotated.format import GOLD_MENTIONS, genre_in
from coref_lib.formats.output import conll
from coref_lib.formats.output.conll import as_conll
from coref_lib.formats.output.conllu import as_conllu, by_attribute
from coref_lib.formats.output.rows import as_fields
from coref_lib.formats.raw_text.rows import given_fields
from coref_lib.runtime.errors import quoted
from coref_schemas import WRITTEN_FORMATS

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_COMPOSE = {"conll": as_conll, "conllu": as_conllu}
_NODES = "gaps in mentions, which are closed, or mentions on empty nodes"
_UNREAD = {
    "conll": "the lemma, frameset, sense and predicate columns",
    "conllua": "lemmas, features, comments, and the columns after IDENTITY",
    "conllu": "lemmas, features, multiword tokens, empty nodes, other MISC attributes and comments",
}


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
    tagged = with_tags(resolution.entities.offsets.text, resolution.entities.results).strip()
    lines = re.sub(r"\r\n?", "\n", tagged)
    yield _CONTROL.sub("\ufffd", f"# {resolution.record.document.id}\n{lines}\n\n")


def render(resolution: Resolution, target: str, new_chains: bool) -> tuple[str, list[str]]:
    """In the record's own format all is kept, apart from the chains if they are new."""
    text, lost = _render(resolution, target, new_chains)
    if target != "jsonl" and text:
        text = text.replace(GOLD_MENTIONS, "")
        if resolution.record.coreference.gold_mentions:
            # In CoNLL-2012 it goes after the document, where the reference scorer reads nothing.
            first, _, rest = text.partition("\n")
            text = text + GOLD_MENTIONS if target == "conll" else f"{first}\n{GOLD_MENTIONS}{rest}"
    return text, lost


def _render(resolution: Resolution, target: str, new_chains: bool) -> tuple[str, list[str]]:
    record = resolution.record
    text, document = record.source.text, record.document
    if record.source.format == target == "conll":
        own = conll.rewrite(record) if new_chains else conll.named(text, document)
        return own, []
    if record.source.format == target == "conllu":
        return conllu.rewrite(record) if new_chains else conllu.named(text, document), []
    if record.source.format == target and not new_chains and (line := _as_e2e_wrote_it(record)):
        return line, []
    chains, lost = _writable(record.coreference.chains, target)
    if chains != record.coreference.chains:
        coreference = replace(record.coreference, chains=chains, antecedent_scores=None)
        resolution = replace(resolution, record=replace(record, coreference=coreference))
    lost = _lost_layers(record, target) + lost
    if target == "jsonl":
        line = json.dumps(as_fields(resolution), ensure_ascii=False, check_circular=False)
        return f"{line}\n", lost
    document = jsonlines.with_its_part(document, given_fields(record.source))
    if target == "conllu" and any(by_attribute(document, chains)[OVERFLOW]):
        lost.append(f"repeated spans and those across sentences; they go in our own {OVERFLOW}=")
    return _COMPOSE[target](replace(resolution.record, document=document)), lost


def _as_e2e_wrote_it(record: Record) -> str | None:
    """A line that is in the form we write stays whole, with both gold and predicted clusters."""
    fields = jsonlines.load(record.source.text)
    if not {"sentences", "clusters"} <= fields.keys() or "subtoken_map" in fields:
        return None
    return json.dumps({"id": record.document.id} | fields, ensure_ascii=False) + "\n"


def _writable(chains: Chains, target: str) -> tuple[Chains, list[str]]:
    lost = []
    if any(span.nodes for chain in chains for span in chain):
        lost.append(_NODES)
        chains = [sorted(Span(*s[:2]) for s in chain if s.start < s.end) for chain in chains]
    if target != "jsonl":
        nested = list(map(without_crossings, chains))
        if nested != chains:
            lost.append(
                "mentions of one entity that overlap without nesting; the later is left out"
            )
        chains = nested
    return list(filter(None, chains)), lost


def lost_in_standoff(record: Record) -> list[str]:
    """brat holds text and chains alone."""
    document, chains = record.document, record.coreference.chains
    losses = {
        "speakers": document.speakers and not document.prose,
        "syntax": document.tags and not document.parser,
        "metadata": document.metadata != genre_in(document.name),
        _NODES: any(span.nodes for chain in chains for span in chain),
    }
    return [loss for loss, applies in losses.items() if applies]


def _lost_layers(record: Record, target: str) -> list[str]:
    document, source = record.document, record.source.format
    speakers, blank = document.speakers, r"[ \t\r\n]" if target == "conll" else r"[\t\r\n]"
    fields = given_fields(record.source) if source == "jsonl" else {}
    nested_fields = fields.keys() - jsonlines.OWN_FIELDS - document.metadata.keys()
    in_columns = target != "jsonl"
    losses = {
        _UNREAD.get(source, ""): source in _UNREAD,
        "documents without words": target == "conllu" and not document.words,
        "parse trees": document.constituents,
        "the input's column of names": document.names and not document.parser,
        "dependencies": document.heads and not document.parser and target != "conllu",
        "tags": document.tags and not (in_columns or document.parser),
        "the heads of mentions": record.coreference.heads and source == "conllu" != target,
        "metadata": target == "conll" and document.metadata != genre_in(document.name),
        "the untokenised text": document.raw_text and in_columns,
        "sentence breaks, which this text lacks; convert what `coref prepare` makes of it": (
            in_columns and not document.has_own_words
        ),
        "fields that hold lists or objects": nested_fields and in_columns,
        "subtokens": "subtoken_map" in fields,
        "a second set of clusters; the predicted ones are written": (
            len(fields.keys() & {*jsonlines.CHAIN_FIELDS}) > 1
        ),
        "white space in a word, which becomes _": (
            in_columns and (re.search(blank, "".join(document.words)) or "" in document.words)
        ),
        "a change of speaker within a sentence": (
            speakers
            and target == "conllu"
            and any(len({*speakers[start:end]}) > 1 for start, end in document.sentences)
        ),
    }
    return [loss for loss, applies in losses.items() if applies]
