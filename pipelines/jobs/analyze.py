"""`coref analyze`: totals and errors for all documents, and a report with pages for some."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any, NamedTuple

from coref_lib.analysis.analyser import Analyser
from coref_lib.analysis.summary import PAGE_BYTES, Analysed, Analysis, ReportSummary, System
from coref_lib.analysis.totals import Particulars
from coref_lib.documents.batches import Batch, Step
from coref_lib.metrics.pairing import Paired
from coref_lib.report.error_report import (
    Page,
    front_pages,
    page_of_entities,
    page_of_errors,
    page_path,
)
from coref_lib.runtime import plugins
from coref_lib.runtime.errors import as_text
from coref_schemas import SUMMARY_VERSION
from coref_schemas.records import ERRORS, from_rows
from coref_schemas.settings import Settings
from coref_schemas.stored import Json

from ..io.files import storage
from ..io.files.json_values import read_value, values_in, write_json, write_value
from ..io.files.tables import write_table
from ..io.outputs.publishing import publish_folder
from ..io.pairs.pair_tasks import Pairing, store_rows
from ..io.pairs.references import LinkFiles, decisions_in
from ..io.work.progress import warn
from ..runners.runner import Runner
from .evaluation import evaluate, pair_documents


def analyze(
    runner: Runner,
    key: Sequence[str],
    systems: Sequence[System],
    out: str,
    settings: Settings,
    by: Sequence[str] = (),
    overwrite: bool = False,
    preferred: Sequence[str] = (),
    dashboard: str = "",
) -> ReportSummary:
    """Without a key, it shows one system's entities. The preferred documents get pages first.

    `dashboard` is the path from the report to a page that it should link back to.
    """
    inputs = [runner.find_inputs([system.response]) for system in systems]
    links = [_files_of_links(runner, system) for system in systems]
    if key:
        inputs, links = [runner.find_inputs(key), *inputs], [LinkFiles(), *links]
    models = {
        it.name: runner.model_file(it.model, settings) if it.model else None for it in systems
    }
    analyser = partial(_analyser, models, settings)
    out = runner.reachable(out)
    with publish_folder(out, "analysis", overwrite, runner.shared_folder) as staged:
        pairing = pair_documents(runner, inputs, links)
        scratch, load = runner.scratch("analysis"), partial(analyser, explains=False)
        writer = _PageWriter(staged.path, scratch, dashboard)
        # If all get a page, none need be examined twice. A model's reasons take a closer look.
        shows_all = pairing.documents <= settings.pages and pairing.size < PAGE_BYTES
        at_once = writer if key and shows_all and not any(models.values()) else None
        counting = Step("FindErrors", _find_errors, staged.path, scratch, at_once, load=load)
        conclude = partial(_conclude, systems, settings, scratch, pairing, by, preferred)
        # Without a key there is nothing to count, but the pages must still be chosen.
        counted = pairing if key else Pairing(pairing.folder)
        found = evaluate(runner, counted, counting, Analysis, conclude, _Concluded)
        unpaired = [as_text(f"{systems[it.response].response} {it}") for it in pairing.unpaired]
        warn(unpaired)
        warn(found.warnings)
        if not at_once:
            paging = Step("WritePages", _write_pages, writer, load=partial(analyser, explains=True))
            evaluate(runner, found.shown, paging, int, int, int)
        pages = writer.pages(found.names)
        selection = "those that changed, " * bool(preferred)
        selection += "those with the most errors, and others " * bool(key) + "drawn at random"
        summary = ReportSummary(
            format_version=SUMMARY_VERSION,
            has_key=bool(key),
            key=", ".join(inputs[0].base_names) if key else "",
            documents=pairing.documents,
            selection=selection,
            notes=found.notes + unpaired,
            systems=found.systems,
            pages=[page.entry(found.slices) for page in pages],
        )
        for name, content in front_pages(summary, pages, dashboard):
            storage.write(staged / name, content)
        write_json(asdict(summary), staged / "summary.json")
    return summary


def _files_of_links(runner: Runner, system: System) -> LinkFiles:
    if system.antecedents:
        return LinkFiles([runner.within_reach(system.antecedents)], True, runner.encoding)
    return LinkFiles(list(map(runner.reachable, decisions_in(system.response))))


def _analyser(files: dict[str, Any], settings: Settings, explains: bool) -> Analyser:
    plugins.load_all(settings.plugin_names())
    return Analyser({name: it and it.as_trained for name, it in files.items()}, settings, explains)


class _Concluded(NamedTuple):
    systems: list[Json]
    slices: list[str]
    notes: list[str]
    warnings: list[str]
    shown: Pairing  # the documents that get a page
    names: list[str]  # and their names, in that order


class _PageWriter(NamedTuple):
    out: str
    scratch: str
    dashboard: str

    def write(self, page: Page, html: str) -> None:
        storage.write(storage.join(self.out, page_path(page.name)), html.encode())
        write_value(storage.join(self.scratch, page_path(page.name)), page)

    def pages(self, names: Sequence[str]) -> list[Page]:
        return [read_value(storage.join(self.scratch, page_path(name)), Page) for name in names]


def _find_errors(
    batch: Batch[Paired], analyser: Analyser, out: str, scratch: str, writer: _PageWriter | None
) -> Batch[Analysis]:
    def analysed(paired: Paired) -> Analysed:
        examined = analyser.examine(paired)
        if writer:
            writer.write(*page_of_errors(examined, writer.dashboard))
        return Analysed.of(examined, analyser.settings)

    done = batch.map(analysed)
    errors = [e for document in done.items for it in document.systems for e in it.errors]
    write_table(from_rows(errors, ERRORS), f"{out}/errors/{batch.name}.parquet")
    analysis = Analysis.of(done.items, len(analyser.systems))
    particulars = [totals.detach() for totals in analysis.systems]
    write_value(f"{scratch}/particulars/{batch.name}", particulars)
    return done.holding([analysis])


def _conclude(
    systems: Sequence[System],
    settings: Settings,
    scratch: str,
    pairing: Pairing,
    by: Sequence[str],
    preferred: Sequence[str],
    total: Analysis,
) -> _Concluded:
    for of_batch in values_in(f"{scratch}/particulars", list[Particulars]):
        for totals, particulars in zip(total.systems, of_batch, strict=True):
            totals.attach(particulars)
    sizes = {row.key.id: row.size for row in pairing.rows()}
    chosen = set(names := total.choose_pages(sizes, settings.pages, preferred))
    shown = store_rows((row for row in pairing.rows() if row.key.id in chosen), f"{scratch}/shown")
    if not total.systems:
        return _Concluded([], list(by), [], [], shown, names)
    slices = list(by or ["genre"] * total.systems[0].has_field("genre"))
    summaries = total.summaries(systems, slices, settings.seed)
    notes = total.notes(systems, settings)
    return _Concluded(summaries, slices, notes, total.warnings(), shown, names)


def _write_pages(batch: Batch[Paired], analyser: Analyser, writer: _PageWriter) -> Batch[int]:
    def write_page(paired: Paired) -> int:
        if paired.responses:
            writer.write(*page_of_errors(analyser.examine(paired), writer.dashboard))
        else:
            (system,) = analyser.systems
            writer.write(*page_of_entities(paired.record, system, writer.dashboard))
        return 1

    return batch.map(write_page)
