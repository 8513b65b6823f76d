"""`coref predict`: new chains for each document."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from coref_lib.documents.batches import Step, Tally
from coref_lib.formats.files import Columns
from coref_lib.formats.known_names import read_names
from coref_lib.formats.output.conversations import checked_rows
from coref_lib.formats.output.rendering import Style
from coref_lib.models.kinds import bundled_file
from coref_lib.models.model import Model
from coref_lib.runtime.errors import InputError
from coref_lib.runtime.kernels import working_on
from coref_lib.runtime.stored_files import fingerprint
from coref_lib.steps import cautions, resolving_steps
from coref_lib.syntax.parser import find_parser, installed_name, parser_to_use
from coref_schemas import VERSION, records
from coref_schemas.settings import ENGLISH, Options, Settings
from coref_schemas.stored import Json

from ..flows import Regroup, over_documents
from ..io.files import storage
from ..io.inputs.finding import Inputs, columns_of, columns_of_turns, work_to_share
from ..io.outputs.conversation_shards import ConversationWriter, by_bucket, join_turns
from ..io.outputs.destinations import Destinations
from ..io.outputs.extras import CORPUS_ENTITIES, SUMMARIES
from ..io.outputs.folders import aside
from ..io.outputs.reading_page import folder_beside
from ..io.outputs.row_files import RowFile
from ..io.outputs.shards import ShardWriter
from ..io.work.ledger import RECEIPTS
from ..io.work.progress import announce_compiling
from ..io.work.unfinished import begun_value, unfinished_work
from ..runners.runner import Runner
from .corpus_entities import link_corpus

# Besides the options, these decide what a job writes.
_OF_ROWS = "id_column", "text_column", "speaker_column", "group_by"
_OF_THE_MACHINE = {"device", "encoder"}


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
    folder = _work_folder(runner, wanted)
    used = [begun_value(folder, "parser")] if resume else []
    settings = settings.model_copy(update={"parser": parser_to_use(settings.parser, used)})
    if wanted.corpus_entities:
        settings = settings.model_copy(update={"with_names": True})
    names = read_names(settings.names, storage.read_if_file, settings.encoding)
    file = runner.model_file(model_name, settings, settings.gold_mentions)
    model, turns = file.load(), columns_of_turns(settings)
    columns, outputs = turns or columns_of(settings), [*wanted.paths.values()]
    outputs += [folder_beside(wanted.html)] if wanted.html else []
    inputs = runner.find_inputs(paths, columns, model.effort, settings.gold_mentions, outputs)
    inputs = replace(inputs.read_by_kernels(), work=work_to_share(inputs))
    runner, threads = runner.sharing_cores(inputs, model.cores_for_a_worker)
    if wanted.quotations and model.language != ENGLISH:
        raise InputError("--quotations needs a model for English", model_name)
    extras = wanted.extras(settings, bool(turns), model.language)
    format = "jsonl" if settings.replace_pronouns and wanted.is_folder else wanted.format
    writer = wanted.writer(folder, Style(format, writes_documents=bool(wanted.out)), extras)
    file = replace(file, threads=threads) if threads else file
    resolving = resolving_steps(file, names, writer.needs_links, bool(wanted.corpus_entities))
    begun_with = _begun_with(inputs, wanted, model, settings) | {"outputs": list(extras)}
    begun_with |= {"--names": fingerprint(names)} if names else {}
    with publication, unfinished_work(folder, begun_with, resume, RECEIPTS, runner.shared_folder):
        ledger = replace(runner.ledger("Resolving", inputs.size), folder=folder)
        # Any shard may hold turns of any conversation, so those are done again as a whole.
        ledger = replace(ledger, is_resumable=not turns, will_be_listed=bool(wanted.paths))
        announce_compiling()
        if not wanted.take_back(writer, publication):
            ledger.forget_receipts()
        left, tally = ledger.resume(inputs)
        steps: list[Step | Regroup] = [*resolving, Step("WriteDocuments", writer.write)]
        if turns:
            steps = _by_conversation(resolving, ConversationWriter(writer), turns, len(left.splits))
        with working_on(inputs.size, is_bundled=bool(bundled_file(model_name))):
            tally += runner.run(over_documents(left, steps, ledger))
        if not tally.counts["documents"]:
            ledger.forget_receipts()  # otherwise a higher max_rejected can still use the work
        tally = ledger.close(tally + _remarks(wanted, settings, model), inputs)
        if wanted.corpus_entities:
            _link(runner, writer, folder, wanted.corpus_entities)
        wanted.deliver(writer, model.settings, tally, ledger, publication)
    return tally


def _link(runner: Runner, writer: ShardWriter, work: str, path: str) -> None:
    summaries, rows = (storage.join(work, name) for name in (SUMMARIES, CORPUS_ENTITIES))
    outputs = [folder for folder, extra in writer.extras.items() if extra.has_ids]
    outputs.append(storage.join(writer.folder, "documents"))
    link_corpus(runner, summaries, outputs, RowFile(path, records.CORPUS_ENTITIES), rows)


def _by_conversation(
    resolving: list[Step], writer: ConversationWriter, columns: Columns, buckets: int
) -> list[Step | Regroup]:
    steps = [Step("JoinTurns", join_turns), *resolving, Step("SplitByRow", writer.shares)]
    scatter = partial(by_bucket, columns=columns, buckets=buckets)
    regroup = Regroup("ResolveConversations", scatter, steps, Step("WriteRows", writer.write))
    return [Step("CheckRows", checked_rows, columns), regroup]


def _work_folder(runner: Runner, wanted: Destinations) -> str:
    """Beside the main output, so that a later run finds it."""
    main = next(iter(wanted.paths.values()), None)
    if main and (runner.is_local or storage.is_remote(main) or "out" in wanted.paths):
        return aside(runner.reachable(main), ".work" * (main in (wanted.texts, wanted.brat)))
    return runner.scratch("work")


def _remarks(wanted: Destinations, settings: Settings, model: Model) -> Tally:
    remarks = []
    if wanted.is_folder and str(wanted.out).lower().endswith((".parquet", ".csv", ".tsv", ".gz")):
        remarks.append(f"--out {wanted.out} is a folder; --table {wanted.out} would write one file")
    elif wanted.is_folder and str(wanted.out).lower().endswith((".json", ".txt")):
        remarks.append(f"--out {wanted.out} is a folder; a name ending in .jsonl would be one file")
    if settings.replace_pronouns or {*wanted.paths} - {"out", "antecedents", "brat"}:
        remarks += cautions(model, settings.replace_pronouns or wanted.has_passages)
    return Tally(warnings=remarks)


def _begun_with(inputs: Inputs, wanted: Destinations, model: Model, settings: Settings) -> Json:
    """All that must be the same for work to be resumed."""
    parser = find_parser(parser_to_use(settings.parser, model.parsers), storage.read_if_file)
    chosen = settings.model_dump(include={*Options.model_fields, *_OF_ROWS} - _OF_THE_MACHINE)
    return {
        "software": VERSION,
        "input files": inputs.fingerprint,
        "model weights": model.fingerprint,
        "settings": [model.settings.model_dump(mode="json"), chosen | {"parser": None}],
        "calibration": model.calibration and fingerprint(model.calibration.model_dump()),
        "--out": [wanted.format, bool(wanted.out)],
    } | ({"parser": name} if (name := installed_name(parser)) else {})
