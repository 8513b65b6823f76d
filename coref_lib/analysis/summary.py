"""All systems' totals together, and the summary that follows from them."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

import xxhash

from coref_lib.analysis.analyser import Examined
from coref_lib.analysis.errors import changes_between, links_fit, shared_spans
from coref_lib.analysis.totals import Assessed, Totals, gains_of_mending
from coref_lib.metrics.result import compare
from coref_lib.runtime.errors import InputError, as_text, counted
from coref_schemas.settings import Settings
from coref_schemas.stored import Json

PAGE_BYTES = 64 << 20  # of input, for all pages together
_LISTS_ITS_MENTIONS = "lists its mentions"  # a remark that only spares the reader a note
_REMARKS = {
    "no syntax": "There is no syntax for {n}, so types and heads there are guessed from the words.",
    "other model": "The model given for {system} does not reproduce its response in {n}.",
    "other links": (
        "The antecedents given for {system} do not span its entities in {n}. "
        "Are they another system's, or do their spans leave out an end?"
    ),
}


class System(NamedTuple):
    """A name, and the paths of what is known of its work."""

    name: str
    response: str
    antecedents: str | None = None
    model: str | None = None


def name_systems(
    responses: Sequence[str], antecedents: Sequence[str], models: Sequence[str]
) -> list[System]:
    """Antecedent files go with the responses in order, and `-` skips one.

    So do models, except that a short list of them first serves the responses without antecedents.
    """
    if max(len(antecedents), len(models)) > len(responses):
        raise InputError("there are more --antecedents or --model flags than responses")
    links = {n: path for n, path in enumerate(antecedents) if path != "-"}
    order = list(range(len(responses)))
    if len(models) < len(responses) and "-" not in models:
        order.sort(key=lambda n: n in links)
    model_of = {n: path for n, path in zip(order, models, strict=False) if path != "-"}
    names = [os.path.basename(response.rstrip("/")) or response for response in responses]
    if len(set(names)) < len(names):
        names = list(responses)
    if len(set(names)) < len(names):
        names = [f"{name} ({n})" for n, name in enumerate(names, 1)]
    return [
        System(as_text(names[n]), r, links.get(n), model_of.get(n)) for n, r in enumerate(responses)
    ]


class Analysed(NamedTuple):
    """What the totals need of an examined document, which is far less than all of it."""

    name: str
    systems: list[Assessed]
    remarks: list[tuple[str, str]]  # each with its system, if it has one

    @classmethod
    def of(cls, examined: Examined, settings: Settings) -> "Analysed":
        (key, responses), remarks = examined.paired, []
        if not any(record.document.syntax for record in (key, *responses)):
            remarks.append(("", "no syntax"))
        for response, output, view in zip(responses, examined.outputs, examined.views, strict=True):
            if view and not view.made(response.coreference):
                remarks.append((output.system, "other model"))
            has_links = response.coreference.links is not None
            if has_links and not links_fit(output, excused=shared_spans(output)):
                remarks.append((output.system, "other links"))
            if any(link.antecedent is None for link in response.coreference.links or ()):
                remarks.append((output.system, _LISTS_ITS_MENTIONS))
        systems, first = [], examined.findings[0]
        for response, result, it in zip(
            responses, examined.results, examined.findings, strict=True
        ):
            gains = gains_of_mending(key, response.coreference, it, settings)
            changes = [] if it is first else changes_between(first.errors, it.errors)
            systems.append(Assessed(result, it.errors, it.bounds, it.trees, gains, changes))
        return cls(key.document.id, systems, remarks)


@dataclass
class Analysis:
    systems: list[Totals] = field(default_factory=list)
    remarks: Counter[tuple[str, str]] = field(default_factory=Counter)  # counts of documents

    @classmethod
    def of(cls, documents: Iterable[Analysed], systems: int) -> "Analysis":
        analysis = cls([Totals() for _ in range(systems)])
        for name, of_systems, remarks in documents:
            for totals, found in zip(analysis.systems, of_systems, strict=True):
                totals.add_document(name, found)
            analysis.remarks.update(remarks)
        return analysis

    def __iadd__(self, other: "Analysis") -> "Analysis":
        self.systems += [Totals() for _ in other.systems[len(self.systems) :]]
        for own, added in zip_longest(self.systems, other.systems, fillvalue=Totals()):
            own += added
        self.remarks.update(other.remarks)
        return self

    def warnings(self) -> list[str]:
        return self._remarked() + [w for totals in self.systems for w in totals.result.warnings]

    def _remarked(self) -> list[str]:
        return [
            _REMARKS[remark].format(system=system, n=counted(count, "documents"))
            for (system, remark), count in sorted(self.remarks.items())
            if remark != _LISTS_ITS_MENTIONS
        ]

    def notes(self, systems: Sequence[System], settings: Settings) -> list[str]:
        notes = self._remarked()
        for system, totals in zip(systems, self.systems, strict=True):
            if totals.result._gold_mentions:
                notes.append(f"{system.name} was given the gold mentions.")
        unseen = (s for s in systems if not (s.model or self.remarks[s.name, _LISTS_ITS_MENTIONS]))
        if unknown := ", ".join(system.name for system in unseen):
            notes.append(
                f"Without the model of {unknown}, a mention that its output lacks counts as "
                "not extracted, though it may have been extracted and left unresolved."
            )
        if (settings.singletons, settings.match) != ("keep", "exact"):
            notes.append(
                "The settings for singletons and matching apply to the scores, not the errors."
            )
        return notes

    def summaries(self, systems: Sequence[System], by: list[str], seed: int) -> list[Json]:
        summaries, named = [], list(zip((s.name for s in systems), self.systems, strict=True))
        for number, (name, totals) in enumerate(named):
            summaries.append({"name": name} | totals.summary(by, seed))
            if number:
                summaries[-1]["against_first"] = totals.against(systems[0].name)
                summaries[-1]["conll_p_values"] = {
                    other: compare(earlier.result, totals.result, seed=seed)["conll"]
                    for other, earlier in named[:number]
                }
        return summaries

    def choose_pages(
        self, sizes: Mapping[str, int], limit: int, preferred: Sequence[str]
    ) -> list[str]:
        """In the key's order. Half have the most errors, and the others are drawn at random."""
        ranked = zip(*([d.name for d in totals.worst()] for totals in self.systems), strict=True)
        worst = list(dict.fromkeys(name for names in ranked for name in names))[: (limit + 1) // 2]
        drawn = sorted(sizes, key=lambda name: xxhash.xxh3_64_intdigest(name.encode()))
        chosen, size = set(), 0
        for name in list(dict.fromkeys([*preferred, *worst, *drawn[:limit]]))[:limit]:
            if size < PAGE_BYTES:
                chosen.add(name)
                size += sizes[name]
        return [name for name in sizes if name in chosen]


@dataclass(frozen=True)
class PageEntry:
    name: str
    path: str
    slices: dict[str, str]


@dataclass(frozen=True)
class ReportSummary:
    """summary.json."""

    format_version: int
    has_key: bool
    key: str
    documents: int
    selection: str  # how the documents with pages were chosen
    notes: list[str]
    systems: list[Json]
    pages: list[PageEntry]

    def error_counts(self) -> str:
        return "\n".join(
            f"{system['name']}: {system['recall_errors']:,} recall errors "
            f"(trees by {' or '.join(system['recall']['trees'])}), "
            f"{system['precision_errors']:,} precision errors "
            f"(by {' or '.join(system['precision']['trees'])})"
            for system in self.systems
        )
