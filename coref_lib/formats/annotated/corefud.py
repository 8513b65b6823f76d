"""The `Entity=` attribute of CoNLL-U: mentions with heads, gaps and empty nodes."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from coref_lib.documents.document import NODE_STEP, Coreference, Span
from coref_lib.formats.annotated.format import Bracketed, OpenBrackets, Opening, bracket_cells
from coref_lib.runtime.errors import InputError, quoted

DECLARATION = re.compile(r"^#\s*global\.Entity\s*=\s*(\S+)", re.MULTILINE)
ENTITY, OVERFLOW = "Entity", "OtherMentions"  # the second is ours, for what CorefUD forbids
WRITTEN_FIELDS = {id: f"{id}-etype-head-other" for id in ("eid", "GRP")}
_DEFAULT_FIELDS = WRITTEN_FIELDS["eid"]
_FIRST_ID = re.compile(r"[\t|]Entity=\(([\w.]*?)[0-9]+(?![\w.])")
_BRACKET = re.compile(r"\(([^()]+)(\))?|([^()]+)\)")
_BRACKETS = re.compile(r"(?:\([^()]++\)?|[^()]++\))++")
_PIECE = re.compile(r"^(.+)\[([0-9]{1,4})/([0-9]{1,4})\]$")


class EntityReader:
    """Collects a document's mentions. `nodes` are its words and empty nodes, in order."""

    def __init__(self, fields: str | None, nodes: list[int]) -> None:
        names = (fields or _DEFAULT_FIELDS).split("-")
        self._id_field = next((i for i, name in enumerate(names) if name in ("eid", "GRP")), 0)
        self._head_field = names.index("head") if "head" in names else None
        self._type_field = names.index("etype") if "etype" in names else None
        self._is_corefud = fields is not None and "eid" in names
        self._nodes = nodes
        self._brackets = {ENTITY: OpenBrackets(), OVERFLOW: OpenBrackets()}
        self._chains: dict[str, list[Span]] = {}
        self._heads: dict[Span, int] = {}
        self.types: dict[Span, str] = {}  # labels for a parser to learn from, and in no `Record`
        self._unfinished: dict[str, list[tuple[list[int], int]]] = {}  # nodes so far, and line

    def read(self, attribute: str, value: str, position: int, line: int) -> None:
        if not _BRACKETS.fullmatch(value):
            raise InputError(f"Entity={quoted(value)} is not a series of brackets", line=line)
        for opened, at_once, closed in _BRACKET.findall(value):
            fields = (opened or closed).split("-")
            entity = fields[self._id_field if self._id_field < len(fields) else 0]
            if opened:
                self._chains.setdefault(
                    entity if entity[-1:] != "]" else _PIECE.sub(r"\1", entity), []
                )
                self._brackets[attribute].open(entity, Opening(position, line, opened))
            if at_once or closed:
                opening = self._brackets[attribute].close(entity, line)
                self._add(entity, self._nodes[opening.position : position + 1], opening)

    def _add(self, entity: str, nodes: list[int], opening: Opening) -> None:
        if piece := entity[-1:] == "]" and _PIECE.fullmatch(entity):
            entity, number, count = piece[1], int(piece[2]), int(piece[3])
            unfinished = self._unfinished.setdefault(entity, [])
            if number > 1:
                if not unfinished:
                    cause = f"part {number} of a mention of {quoted(entity)} has no part 1"
                    raise InputError(cause, line=opening.line)
                nodes = sorted({*unfinished.pop()[0], *nodes})
            if number < count:
                unfinished.append((nodes, opening.line))
                return
        span = _span_of(nodes)
        self._chains[entity].append(span)
        fields = opening.label.split("-")
        if self._type_field is not None and self._type_field < len(fields):
            self.types[span] = fields[self._type_field]
        if self._head_field is not None and self._head_field < len(fields):
            head = fields[self._head_field]
            if head.isdecimal() and len(head) < 9:
                if not 1 <= int(head) <= len(nodes):
                    cause = f"the head is word {head} of a mention of {len(nodes)} words"
                    raise InputError(cause, line=opening.line)
                self._heads[span] = nodes[int(head) - 1]

    def finish(self) -> Coreference:
        for brackets in self._brackets.values():
            brackets.finish()
        for entity, unfinished in self._unfinished.items():
            if unfinished:
                cause = f"a discontinuous mention of {quoted(entity)} lacks its last part"
                raise InputError(cause, line=unfinished[0][1])
        chains = [sorted(chain) for chain in self._chains.values()]
        return Coreference(chains, self._heads, is_corefud=self._is_corefud)


def _span_of(nodes: list[int]) -> Span:
    if len(nodes) == 1 and not nodes[0] % NODE_STEP:
        return Span(nodes[0] // NODE_STEP, nodes[0] // NODE_STEP + 1)
    words = [node // NODE_STEP for node in nodes if node % NODE_STEP == 0]
    if not words:
        following = -(-nodes[0] // NODE_STEP)
        return Span(following, following, tuple(nodes))
    plain = words[-1] - words[0] + 1 == len(words) and not (
        nodes[0] % NODE_STEP or nodes[-1] % NODE_STEP
    )
    return Span(words[0], words[-1] + 1, () if plain else tuple(nodes))


class EntityIds(NamedTuple):
    """Each document counts from 1; conllu_joining.py makes an `eid` unique in its file."""

    field: str = "eid"
    prefix: str = "e"

    @classmethod
    def like_those_in(cls, text: str) -> "EntityIds":
        if (declared := DECLARATION.search(text)) and "GRP" in declared[1].split("-"):
            return cls("GRP", "")
        return cls("eid", first[1]) if (first := _FIRST_ID.search(text)) else cls()

    @property
    def declaration(self) -> str:
        return f"# global.Entity = {WRITTEN_FIELDS[self.field]}"


def entity_cells(coreference: Coreference, nodes: list[int], prefix: str = "e") -> dict[int, str]:
    """The value of `Entity=` at each position in `nodes` that has one."""
    return bracket_cells(_pieces(coreference, nodes, prefix), "")


def _pieces(coreference: Coreference, nodes: list[int], prefix: str) -> Iterator[Bracketed]:
    for number, chain in enumerate(coreference.chains, 1):
        entity = f"{prefix}{number}"
        for span in chain:
            positions = [bisect_left(nodes, node) for node in span.nodes] or range(
                bisect_left(nodes, span.start * NODE_STEP),
                bisect_right(nodes, (span.end - 1) * NODE_STEP),
            )
            attributes = ""
            if span in coreference.heads:
                head = bisect_left(nodes, coreference.heads[span])
                attributes = f"--{positions.index(head) + 1}"
            if not span.nodes:
                yield Bracketed(positions[0], positions[-1], entity, attributes)
                continue
            grouped = groupby(enumerate(positions), key=lambda item: item[1] - item[0])
            runs = [[position for _, position in run] for _, run in grouped]
            for part, run in enumerate(runs, 1):
                piece = f"[{part}/{len(runs)}]" if len(runs) > 1 else ""
                yield Bracketed(run[0], run[-1], f"{entity}{piece}", attributes)
