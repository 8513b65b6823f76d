"""`coref analyze`: totals and errors for all documents, and a report with pages for some."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any, NamedTuple

from coref_lib.analysis.analyser import Analyser
from coref_lib.analysis.summary import Analysed, Analysis, ReportSummary, System
from coref_lib.analysis.totals import Particulars
from coref_lib.documents.batches import Batch
from coref_lib.metrics.pairing import Paired
from coref_lib.report.error_report import Page, front_pages, make_page
from coref_lib.runtime import plugins
from coref_lib.runtime.errors import as_text
from coref_schemas import SUMMARY_VERSION
from coref_schemas.records import ERRORS, from_rows
from coref_schemas.settings import Settings
from coref_schemas.stored import Json

from ..io.files import storage
from ..io.files.tables import write_table
from ..io.files.values import values_in, write_json, write_value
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
        places = staged.path, runner.scratch("analysis")
        counting = _Counting(systems, analyser, settings, *places, pairing, by, preferred)
        # Without a key there is nothing to count, but the pages must still be chosen.
        found = evaluate(runner, pairing if key else Pairing(pairing.folder), counting)
        unpaired = [as_text(f"{systems[it.response].response} {it}") for it in pairing.unpaired]
        warn(unpaired)
        warn(found.warnings)
        paging = _Paging(analyser, staged.path, found, dashboard)
        pages = evaluate(runner, found.shown, paging)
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
            pages=[page.entry for page in pages],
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


@dataclass(frozen=True)
class _Counting:
    systems: Sequence[System]
    analyser: Callable[..., Analyser]
    settings: Settings
    out: str
    scratch: str
    pairing: Pairing
    by: Sequence[str]
    preferred: Sequence[str]
    zero = Analysis
    summary_type = _Concluded

    def load(self) -> Callable[[Paired], Analysed]:
        analyser = self.analyser(explains=False)
        return lambda paired: Analysed.of(analyser.examine(paired), self.settings)

    def add_up(self, batch: Batch[Analysed]) -> Analysis:
        errors = [e for document in batch.items for it in document.systems for e in it.errors]
        write_table(from_rows(errors, ERRORS), f"{self.out}/errors/{batch.name}.parquet")
        analysis = Analysis.of(batch.items, len(self.systems))
        particulars = [totals.detach() for totals in analysis.systems]
        write_value(f"{self.scratch}/particulars/{batch.name}", particulars)
        return analysis

    def conclude(self, total: Analysis) -> _Concluded:
        for of_batch in values_in(f"{self.scratch}/particulars", list[Particulars]):
            for totals, particulars in zip(total.systems, of_batch, strict=True):
                totals.attach(particulars)
        sizes = {row.key.id: row.size for row in self.pairing.rows()}
        names = total.choose_pages(sizes, self.settings.pages, self.preferred)
        chosen = set(names)
        shown = store_rows(
            (r for r in self.pairing.rows() if r.key.id in chosen), f"{self.scratch}/shown"
        )
        if not total.systems:
            return _Concluded([], list(self.by), [], [], shown, names)
        slices = list(self.by or ["genre"] * total.systems[0].has_field("genre"))
        summaries = total.summaries(self.systems, slices, self.settings.seed)
        notes = total.notes(self.systems, self.settings)
        return _Concluded(summaries, slices, notes, total.warnings(), shown, names)


@dataclass(frozen=True)
class _Paging:
    analyser: Callable[..., Analyser]
    out: str
    found: _Concluded
    dashboard: str
    zero = list[Page]
    summary_type = list[Page]

    def load(self) -> Callable[[Paired], Page]:
        analyser = self.analyser(explains=True)
        numbers = {name: number for number, name in enumerate(self.found.names)}

        def write_page(paired: Paired) -> Page:
            number = numbers[paired.record.document.id]
            page, html = make_page(paired, analyser, number, self.found.slices, self.dashboard)
            storage.write(storage.join(self.out, page.entry.path), html.encode())
            return page

        return write_page

    def add_up(self, batch: Batch[Page]) -> list[Page]:
        return batch.items

    def conclude(self, total: list[Page]) -> list[Page]:
        return sorted(total, key=lambda page: page.number)
