"""`coref predict`: new chains for each document."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Record
from coref_lib.documents.tally import Tally
from coref_lib.entities.rewriting.edits import UNCALIBRATED, Rewriting
from coref_lib.formats.pieces import COLUMNS, JSON_LINES, PARQUET, named_as
from coref_lib.formats.rendering import Style
from coref_lib.formats.rows import Columns
from coref_lib.models.kinds import bundled_file, require_usable
from coref_lib.models.model import Machine, Model
from coref_lib.models.prediction import Deciding, resolve
from coref_lib.runtime.errors import InputError
from coref_lib.runtime.fingerprints import fingerprint
from coref_lib.syntax.parser import add_syntax, installed_name, parser_to_use
from coref_schemas.settings import ENGLISH, Settings
from coref_schemas.stored import Json

from ..io.files import storage
from ..io.inputs.finding import columns_of, columns_of_turns, work_to_share
from ..io.inputs.model_files import ModelFile
from ..io.inputs.parser_files import parser_named
from ..io.inputs.splits import Inputs, Split
from ..io.outputs.conversation_shards import ConversationWriter
from ..io.outputs.destinations import Destinations
from ..io.outputs.folders import aside
from ..io.outputs.prepared import stored_or_extracted
from ..io.outputs.shards import ShardWriter
from ..io.work.ledger import RECEIPTS, Ledger
from ..io.work.progress import announce_compiling
from ..io.work.unfinished import begun_value, unfinished_work
from ..runners.in_process import without_beam
from ..runners.in_process_turns import conversations_without_beam
from ..runners.runner import Runner, mode_for

_OF_OUTPUT = {"parser", "id_column", "text_column", "replace_pronouns"}
_IF_SET = {  # older work names none of these
    *("markup", "min_confidence", "style", "chunk_words"),
    *("speaker_column", "group_by", "lasting_entities"),
}


class _Prediction(NamedTuple):
    """The stages, first as plain functions for a small job and then as a pipeline."""

    parser: str | None
    model: Model
    model_file: ModelFile
    writer: ShardWriter
    deciding: Deciding

    def resolved(self, batch: Batch[Record]) -> Batch[Record]:
        parsed = add_syntax(batch, parser_named(self.parser))
        prepared = stored_or_extracted(parsed, self.model.settings)
        return resolve(prepared, self.model, self.deciding)

    def run(self, runner: Runner, inputs: Inputs, ledger: Ledger) -> Tally:
        if not (inputs.splits and runner.needs_beam(inputs.work)):
            return without_beam(inputs, ledger, lambda b: self.writer.write(self.resolved(b)))
        from ..transforms.add_syntax import AddSyntax
        from ..transforms.dead_letters import WriteErrors
        from ..transforms.extract_mentions import ExtractMentions
        from ..transforms.read import ReadDocuments
        from ..transforms.resolve import Resolve
        from ..transforms.sums import SendToDriver, SumTallies
        from ..transforms.write import WriteDocuments

        splits, errors = runner.place_for(list[Split], inputs.splits), WriteErrors(ledger)
        tally = runner.place_for(Tally)
        with runner.pipeline(ledger, mode_for(inputs.work)) as pipeline:
            (
                pipeline
                | ReadDocuments(splits, ledger.progress, errors)
                | AddSyntax(self.parser, errors)
                | ExtractMentions(self.model.settings, errors)
                | Resolve(self.model_file, errors, self.deciding)
                | WriteDocuments(self.writer, errors)
                | SumTallies(ledger)
                | SendToDriver(tally)
            )
        return tally.read()

    def run_by_conversation(
        self, runner: Runner, inputs: Inputs, ledger: Ledger, columns: Columns
    ) -> Tally:
        writer = ConversationWriter(self.writer)
        if not (inputs.splits and runner.needs_beam(inputs.work)):
            return conversations_without_beam(inputs, ledger, columns, writer, self.resolved)
        from ..transforms import conversations as by
        from ..transforms.dead_letters import WriteErrors
        from ..transforms.read import ReadDocuments
        from ..transforms.sums import SendToDriver, SumTallies

        splits, errors = runner.place_for(list[Split], inputs.splits), WriteErrors(ledger)
        tally = runner.place_for(Tally)
        fn = by.ConversationsFn(self.parser, self.model_file, self.deciding, writer, errors)
        with runner.pipeline(ledger, mode_for(inputs.work)) as pipeline:
            read = pipeline | ReadDocuments(splits, ledger.progress, errors)
            rows = read | by.CheckRows(columns, errors)
            shares = rows | by.ResolveConversations(columns, len(inputs.splits), fn)
            (rows, shares) | by.WriteRows(writer, errors) | SumTallies(ledger) | SendToDriver(tally)
        return tally.read()


def predict(
    runner: Runner,
    paths: Sequence[str],
    wanted: Destinations,
    model_name: str | None,
    settings: Settings,
    overwrite: bool = False,
    resume: bool = False,
) -> Tally:
    publication = wanted.checked(settings.replace_pronouns, overwrite)
    model_file = _model_file(runner, model_name, settings)
    model = _usable_model(model_file)
    style = _style(wanted, settings, model)
    turns = columns_of_turns(settings)
    columns, outputs = turns or columns_of(settings), [*wanted.paths.values()]
    inputs = runner.find_inputs(paths, columns, model.effort, settings.gold_mentions, outputs)
    inputs = replace(inputs.read_by_kernels(), work=work_to_share(inputs))
    if runner.needs_beam(inputs.work):
        runner, threads = runner.sharing_cores(model.cores_for_a_worker)
        model_file = model_file._replace(machine=model_file.machine._replace(threads=threads))
    folder = _work_folder(runner, wanted)
    used = [begun_value(folder, "parser")] if resume else []
    parser = parser_to_use(parser_to_use(settings.parser, model.parsers), used)
    begun_with = _begun_with(inputs, wanted, model, settings, parser)
    with (
        publication,
        unfinished_work(folder, begun_with, resume, RECEIPTS, runner.shared_folder) as work,
    ):
        writer = wanted.writer(work, style, bool(turns), model.language)
        ledger = replace(runner.ledger("Resolving", inputs.size), folder=work)
        # Any shard may hold turns of any conversation, so those are done again as a whole.
        ledger = replace(ledger, is_resumable=not turns)
        ledger = replace(ledger, will_be_listed=bool(wanted.paths))
        announce_compiling()
        if not wanted.take_back(writer, publication):
            ledger.forget_receipts()
        left, tally = ledger.resume(inputs)
        deciding = Deciding(writer.needs_links, settings.lasting_entities)
        job = _Prediction(parser, model, model_file, writer, deciding)
        if turns:
            tally += job.run_by_conversation(runner, left, ledger, turns)
        else:
            tally += job.run(runner, left, ledger)
        if not tally.counts["documents"]:
            ledger.forget_receipts()  # otherwise a higher max_rejected can still use the work
        tally = ledger.close(tally + _remarks(wanted, style, model), inputs)
        wanted.deliver(writer, model.settings, tally, ledger, publication)
    return tally


def _style(wanted: Destinations, settings: Settings, model: Model) -> Style:
    options = settings.min_confidence, settings.style, settings.chunk_words
    rewriting = Rewriting(settings.replace_pronouns, *options).checked(bool(model.calibration))
    format = "jsonl" if settings.replace_pronouns and wanted.is_folder else wanted.format
    return Style(format, True, rewriting, writes_documents=bool(wanted.out))


def _work_folder(runner: Runner, wanted: Destinations) -> str:
    """Beside the main output, so that a later run finds it."""
    main = next(iter(wanted.paths.values()), None)
    if main and (runner.is_local or storage.is_remote(main) or "out" in wanted.paths):
        return aside(runner.reachable(main), ".work" * (main in (wanted.texts, wanted.brat)))
    return runner.scratch("work")


def _remarks(wanted: Destinations, style: Style, model: Model) -> Tally:
    remarks = []
    if wanted.is_folder and str(wanted.out).lower().endswith((".parquet", ".csv", ".tsv", ".gz")):
        remarks.append(f"--out {wanted.out} is a folder; --table {wanted.out} would write one file")
    has_rows = bool({*wanted.paths} - {"out", "antecedents", "brat"})
    if not model.calibration and (style.rewriting.replaces_pronouns or has_rows):
        remarks.append(UNCALIBRATED)
    if model.language != ENGLISH and (style.rewriting.replaces_pronouns or wanted.chunks):
        remarks.append(
            f"only English pronouns are rewritten, and the model is for {model.language}"
        )
    return Tally(warnings=remarks)


def _model_file(runner: Runner, given: str | None, settings: Settings) -> ModelFile:
    if given and not bundled_file(given):
        given = runner.reachable(given)
    machine = Machine(settings.device, encoder=settings.encoder)
    return ModelFile(given, settings.gold_mentions, settings.with_singletons, machine)


def _usable_model(file: ModelFile) -> Model:
    require_usable(model := file.as_trained(), file.given)
    if model.settings.gold_mentions and not file.gold_mentions:
        raise InputError(
            "this model was trained on gold mentions; pass --gold-mentions", file.given
        )
    return model.used_with(file.gold_mentions, file.with_singletons)


def _begun_with(
    inputs: Inputs, wanted: Destinations, model: Model, settings: Settings, parser: str | None
) -> Json:
    """All that must be the same for work to be resumed."""
    name = installed_name(parser_named(parser))
    return {
        "input files": inputs.fingerprint,
        "model weights": model.fingerprint,
        "settings": [
            model.settings.model_dump(mode="json"),
            settings.model_dump(include=_OF_OUTPUT)
            | settings.model_dump(include=_IF_SET, exclude_defaults=True),
        ],
        "calibration": model.calibration and fingerprint(model.calibration.model_dump()),
        "outputs": list(wanted.extras(settings.replace_pronouns)),
        "--out": [wanted.format, bool(wanted.out)],
        "software": _first_version_alike(inputs, settings.replace_pronouns or bool(wanted.chunks)),
    } | ({"parser": name} if name else {})


def _first_version_alike(inputs: Inputs, makes_edits: bool) -> str:
    """The earliest release that cut and resolved this job as we do, so that its shards hold."""
    files = (piece for split in inputs.splits for piece in split.pieces)
    kinds = {named_as(file.path) for file in files}
    return "0.2.0" if makes_edits or kinds - {COLUMNS, JSON_LINES, PARQUET} else "0.1.0"
