"""Reading brat standoff: a text, and beside it a file of spans and their relations."""

import re
from itertools import groupby, pairwise
from typing import NamedTuple

from coref_lib.runtime.errors import InputError, quoted

ANNOTATIONS, TEXT = ".ann", ".txt"
CONFIG_FILES = "annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf"

_SPAN = re.compile(r"T\S+\t(\S+) (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)(?:\t(.*))?")
_RELATION = re.compile(r"(?:R\S+|\*)\t(\S+)((?: (?:\S+:)?[^\s:]+){2,})(?:\t.*)?")
_OF_OTHER_KINDS = re.compile(r"[EAMN#]\S*\t")
# Each project names its own relations.
_OF_IDENTITY = re.compile(r"(?i)co[-_]?ref|^(ident|equiv|same[-_]?as|alias|anaph|cataph|ana$)")
_OF_LOOSER_TIES = re.compile(r"(?i)bridg|part(?!icip)|split|near|^no[nt]?[-_]?co")
_OF_A_CHAIN = re.compile(r".+-[0-9]+")  # a label as LitBank's, such as Anne_Elliot-0


class _Marked(NamedTuple):
    line: int
    label: str
    fragments: list[tuple[int, int]]
    quote: str

    def found_in(self, text: str) -> str:
        return " ".join(text[start:end] for start, end in self.fragments)

    def fits(self, text: str) -> bool:
        is_within = all(start < end <= len(text) for start, end in self.fragments)
        # A line break in a span may be kept, left out or made a space.
        return is_within and "".join(self.found_in(text).split()) == "".join(self.quote.split())

    @property
    def is_cut_short(self) -> bool:
        return len(self.quote) < sum(end - start for start, end in self.fragments)


class Standoff(NamedTuple):
    text: str
    clusters: list[list[tuple[int, int]]]  # characters, with the end excluded
    notes: list[str]  # on what was left out


def recognise(opening: str) -> bool:
    """Other programs have files of this ending too."""
    return not opening.strip() or bool(re.match(r"\s*(?:[TREAMN#]\d+\S*|\*)\s", opening))


def read(annotations: str, text: str) -> Standoff:
    """An error's line is one of `annotations`."""
    spans, relations = _parse(annotations)
    text = _as_counted(text, list(spans.values()))
    entity_of = {id: [id] for id in spans}
    kinds = {kind for _, kind, _ in relations}
    ignored = {it for it in kinds if not _OF_IDENTITY.search(it) or _OF_LOOSER_TIES.search(it)}
    links = [(line, ids) for line, kind, ids in relations if kind not in ignored]
    for line, ids in links or _linked_by_labels(spans):
        if unknown := [id for id in ids if id not in spans]:
            raise InputError(f"{quoted(unknown[0])} is not a span of this file", line=line)
        for id in ids[1:]:
            smaller, larger = sorted((entity_of[ids[0]], entity_of[id]), key=len)
            if smaller is not larger:
                larger += smaller
                entity_of.update(dict.fromkeys(smaller, larger))
    shift = text.startswith("\ufeff")
    bounds = {
        id: (max(min(it.fragments)[0] - shift, 0), max(it.fragments)[1] - shift)
        for id, it in spans.items()
    }
    entities = (entity for id, entity in entity_of.items() if entity[0] == id)
    clusters = sorted(sorted({bounds[id] for id in entity}) for entity in entities)
    # A span may be marked twice, for its type and for its chain.
    linked = {span for cluster in clusters if cluster[1:] for span in cluster}
    clusters = [own for own, _ in groupby(clusters) if own[1:] or own[0] not in linked]
    notes = [
        f"{quoted(kind)} relations are not taken as coreference, as 'Coreference' ones would be"
        for kind in sorted(ignored)
    ]
    if not spans:
        notes.append("nothing is annotated, so this counts as a text in which nothing corefers")
    gaps = (pairwise(sorted(span.fragments)) for span in spans.values())
    if any(text[end:start].strip() for each in gaps for (_, end), (start, _) in each):
        notes.append("gaps in mentions are closed")
    return Standoff(text[shift:], clusters, notes)


def _linked_by_labels(spans: dict[str, _Marked]) -> list[tuple[int, list[str]]]:
    """Where most spans have the label of a chain. A type such as COVID-19 is among others."""
    chains: dict[str, list[str]] = {}
    for id, span in spans.items():
        if _OF_A_CHAIN.fullmatch(span.label):
            chains.setdefault(span.label, []).append(id)
    places = {(*span.fragments,) for span in spans.values()}
    are_most = 2 * sum(map(len, chains.values())) > len(places)
    return [(spans[ids[0]].line, ids) for ids in chains.values()] if are_most else []


def _parse(annotations: str) -> tuple[dict[str, _Marked], list[tuple[int, str, list[str]]]]:
    spans: dict[str, _Marked] = {}
    relations, id = [], ""
    for number, line in enumerate(map(str.strip, annotations.split("\n")), 1):
        if span := _SPAN.fullmatch(line):
            if (id := line.partition("\t")[0]) in spans:
                raise InputError(f"{quoted(id)} is also on line {spans[id].line}", line=number)
            offsets = list(map(int, re.split("[ ;]", span[2])))
            fragments = list(zip(offsets[::2], offsets[1::2], strict=True))
            spans[id] = _Marked(number, span[1], fragments, span[3] or "")
        elif relation := _RELATION.fullmatch(line):
            ids = [argument.rpartition(":")[2] for argument in relation[2].split()]
            relations.append((number, relation[1], ids))
            id = ""
        elif not line or _OF_OTHER_KINDS.match(line):
            continue
        elif id and spans[id].is_cut_short:
            spans[id] = spans[id]._replace(quote=f"{spans[id].quote} {line}")
        else:
            raise InputError(f"{quoted(line)} is not an annotation in brat's format", line=number)
    return spans, relations


def _as_counted(text: str, spans: list[_Marked]) -> str:
    """Tools differ in whether a carriage return or a byte order mark has an offset of its own."""
    plain = text.replace("\r\n", "\n")
    ways = text, plain, plain.replace("\n", "\r\n")
    best = max(
        (mark + way for mark in ("", "\ufeff") for way in ways),
        key=lambda way: sum(span.fits(way) for span in spans),
    )
    for span in spans:
        if not span.fits(best):
            found = quoted(span.found_in(best))
            cause = f"the text has {found} at these offsets, and not {quoted(span.quote)}"
            raise InputError(cause, line=span.line)
    return best
