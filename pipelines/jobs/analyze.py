"""`coref analyze`: totals and errors for all documents, and a report with pages for some."""

import os
from collections.abc import Sequence
from typing import Any

import xxhash

from coref_lib.analysis.totals import Totals
from coref_lib.errors import InputError, counted
from coref_lib.pairing import pair_names
from coref_lib.report import pages
from pipelines import storage
from pipelines.analysis import Analyser, Analysis, System
from pipelines.evaluation import Row, evaluate, pair_documents
from pipelines.links import StoredLinks, store_links
from pipelines.outputs import publish_folder, write_json
from pipelines.runners.runner import Runner
from pipelines.tally import Tally, warn
from schemas import SUMMARY_VERSION
from schemas.settings import Settings

_PAGE_BYTES = 64 << 20  # of input, for all pages together
_REMARKS = {
    "no syntax": "There is no syntax for {n}, so types and heads there are guessed from the words.",
    "other model": "The model given for {system} does not reproduce its response in {n}.",
    "other links": (
        "The antecedents given for {system} do not span its entities in {n}. "
        "Do their spans include both ends?"
    ),
}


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
    return [System(names[n], r, links.get(n), model_of.get(n)) for n, r in enumerate(responses)]


def _attach_links(runner: Runner, rows: list[Row], side: int, path: str) -> None:
    copy = runner.scratch("links")
    stored = store_links(path, copy)
    present = [(row, reference) for row in rows if (reference := row[side]) is not None]
    pairs = pair_names([(r.name, r.part) for _, r in present], list(stored))
    if stored and not pairs:
        raise InputError("none of its documents is in the response that it goes with", path)
    links = list(stored.values())
    for n, (row, reference) in enumerate(present):
        row[side] = reference._replace(
            links=links[pairs[n]] if n in pairs else StoredLinks(copy, ())
        )


def _choose_pages(
    rows: list[Row], totals: list[Totals], limit: int, preferred: Sequence[str]
) -> list[Row]:
    """Half are the documents with the most errors, and the others are drawn at random."""
    row_of = {row[0].id: row for row in rows if row[0]}
    ranked = zip(*([d.name for d in system.worst()] for system in totals), strict=True)
    worst = list(dict.fromkeys(name for names in ranked for name in names))[: (limit + 1) // 2]
    drawn = sorted(row_of, key=lambda name: xxhash.xxh3_64_intdigest(name.encode()))
    chosen, size = set(), 0
    for name in list(dict.fromkeys([*preferred, *worst, *drawn]))[:limit]:
        if size < _PAGE_BYTES:
            chosen.add(name)
            size += sum(reference.size for reference in row_of[name] if reference)
    return [row for name, row in row_of.items() if name in chosen]


def _notes(analysis: Analysis, systems: Sequence[System], settings: Settings) -> list[str]:
    notes = [
        _REMARKS[remark].format(system=system, n=counted(count, "documents"))
        for (system, remark), count in sorted(analysis.remarks.items())
    ]
    warn(notes + [warning for totals in analysis.systems for warning in totals.result.warnings])
    for system, totals in zip(systems, analysis.systems, strict=True):
        if totals.result.signature.startswith("mentions:gold"):
            notes.append(f"{system.name} was given the gold mentions.")
    if unknown := ", ".join(system.name for system in systems if system.model is None):
        notes.append(
            f"Without the model of {unknown}, a mention that its output lacks counts as "
            "not extracted, though it may have been extracted and left unresolved."
        )
    if (settings.singletons, settings.match) != ("keep", "exact"):
        notes.append(
            "The settings for singletons and matching apply to the scores, not the errors."
        )
    return notes


def _summarise(
    analysis: Analysis, systems: Sequence[System], by: list[str], seed: int
) -> list[dict[str, Any]]:
    summaries = []
    for system, totals in zip(systems, analysis.systems, strict=True):
        summaries.append({"name": system.name} | totals.summary(by, seed))
        if len(summaries) > 1:
            summaries[-1]["against_first"] = totals.against(analysis.systems[0], systems[0].name)
    return summaries


def analyze(
    runner: Runner,
    key: Sequence[str],
    systems: Sequence[System],
    out: str,
    settings: Settings,
    by: Sequence[str] = (),
    overwrite: bool = False,
    preferred: Sequence[str] = (),
) -> dict[str, Any]:
    """Returns the summary. Without a key, the report shows one system's entities alone.

    The preferred documents get pages first.
    """
    inputs = [runner.find_inputs([system.response]) for system in systems]
    sides = [runner.find_inputs(key), *inputs] if key else inputs
    systems = [s._replace(model=s.model and runner.reachable(s.model)) for s in systems]
    for model in filter(None, (system.model for system in systems)):
        from pipelines.models import load_model

        load_model(model)
    with publish_folder(runner.reachable(out), "analysis", overwrite) as staged:
        rows, warnings = pair_documents(runner, sides[0], sides[1:])
        for side, system in enumerate(systems, 1 if key else 0):
            if system.antecedents:
                _attach_links(runner, rows, side, system.antecedents)
        analyser = Analyser(tuple(systems), settings, staged.path)
        analysis = evaluate(runner, rows, analyser.count, Analysis) if key else Analysis()
        warn(warnings)
        scored = analysis.systems[0].result._rows if key else []
        slices = list(by or ["genre"] * any("genre" in row.metadata for row in scored))
        summary: dict[str, Any] = {
            "format_version": SUMMARY_VERSION,
            "has_key": bool(key),
            "key": ", ".join(os.path.basename(path.rstrip("/")) for path in key),
            "documents": len(rows),
            "selection": "those that changed, " * bool(preferred)
            + ("those with the most errors, and others " if key else "")
            + "drawn at random",
            "notes": _notes(analysis, systems, settings) + warnings if key else [],
            "systems": _summarise(analysis, systems, slices, settings.seed) if key else [],
        }
        shown = _choose_pages(rows, analysis.systems, settings.pages, preferred)
        _write_report(runner, analyser, shown, slices, summary)
        write_json(summary, staged / "summary.json")
    return summary


def _write_report(
    runner: Runner, analyser: Analyser, rows: list[Row], slices: list[str], summary: dict[str, Any]
) -> None:
    numbers = {row[0].id: number for number, row in enumerate(rows) if row[0]}
    made = evaluate(
        runner, rows, lambda _, pairs: analyser.write_page(pairs, numbers, slices), Tally
    )
    in_order = sorted(made.products, key=lambda product: product[0])
    summary["pages"] = [described for _, described, _ in in_order]
    files = dict(pages.assets()) | {"index.html": pages.overview_page(summary).encode()}
    if summary["has_key"]:
        errors = [error for _, _, listed in in_order for error in listed]
        files["errors.html"] = pages.error_list_page(summary, errors).encode()
    for name, content in files.items():
        storage.write(storage.join(analyser.folder, name), content)


def error_counts(summary: dict[str, Any]) -> str:
    return "\n".join(
        f"{system['name']}: {system['recall_errors']:,} recall errors "
        f"(trees by {' or '.join(system['recall']['trees'])}), "
        f"{system['precision_errors']:,} precision errors "
        f"(by {' or '.join(system['precision']['trees'])})"
        for system in summary["systems"]
    )
