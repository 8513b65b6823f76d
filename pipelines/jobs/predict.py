"""`coref predict`: new chains for each document."""

import os
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import xxhash

from coref_lib.errors import InputError, counted
from pipelines import outputs, storage
from pipelines.inputs import Inputs, columns_of
from pipelines.models import load_model
from pipelines.progress import announce_compiling, say
from pipelines.runners.runner import Runner
from pipelines.steps.documents import process
from pipelines.steps.mentions import preparing
from pipelines.steps.resolving import resolving
from pipelines.tally import Tally
from pipelines.unfinished import unfinished_work
from pipelines.writing import (
    ShardWriter,
    check_output,
    format_of,
    join_shards,
    publish_documents,
    shards_in,
)
from schemas import VERSION
from schemas.records import ANTECEDENTS, ENTITY_MENTIONS
from schemas.settings import Settings

_RECEIPTS = "receipts"
_OF_OUTPUT = {"parser", "id_column", "text_column", "replace_pronouns"}


class Outputs(NamedTuple):
    out: str | None
    antecedents: str | None = None
    mentions: str | None = None
    show: bool = False


def _check(wanted: Outputs, settings: Settings, overwrite: bool) -> None:
    paths = [storage.absolute(path) for path in wanted[:3] if path]
    if len(set(paths)) < len(paths):
        raise InputError("--out, --antecedents and --mentions must be different paths")
    if wanted.mentions and not wanted.mentions.endswith(".parquet"):
        raise InputError("--mentions writes Parquet; end its name in .parquet", wanted.mentions)
    if settings.replace_pronouns and (
        not wanted.out or format_of(wanted.out) in ("conll", "conllu")
    ):
        raise InputError("--replace-pronouns needs --out to be a .jsonl file or a folder")
    for path in filter(None, (wanted.antecedents, wanted.mentions)):
        outputs.check_file(path, overwrite)


def _extras(wanted: Outputs, work: str) -> dict[str, str]:
    """The folder for the shards of each thing that is written beside the documents."""
    is_folder = wanted.out is not None and format_of(wanted.out) is None
    as_records = (wanted.antecedents or "").endswith(".parquet")
    kept = {"antecedents": is_folder or as_records, "mentions": is_folder or wanted.mentions}
    passing = {"links": wanted.antecedents and not as_records, "tagged": wanted.show}
    return {name: storage.join(work, "output", name) for name in kept if kept[name]} | {
        name: storage.join(work, name) for name in passing if passing[name]
    }


def _still_to_do(inputs: Inputs, receipts: str) -> tuple[Inputs, Tally]:
    """Without the splits that have a receipt for every batch, and the tally of those."""
    by_split = defaultdict(list)
    for path in shards_in(receipts):
        by_split[os.path.basename(path).rpartition("-")[0]].append(path)
    tally, left = Tally(), []
    for split in inputs.splits:
        paths = by_split[split.name]
        if not (paths and paths[-1].endswith(f"-{len(paths) - 1:05d}.last")):
            left.append(split)
            continue
        for path in paths:
            tally += Tally.from_json(storage.read(path))
    if len(left) < len(inputs.splits):
        say(f"Resuming: {len(left):,} of {counted(len(inputs.splits), 'shards')} left to do")
    return replace(inputs, splits=left), tally


def _deliver(wanted: Outputs, extras: dict[str, str]) -> None:
    if wanted.antecedents and "links" in extras:
        join_shards(extras["links"], wanted.antecedents)
    elif wanted.antecedents:
        join_shards(extras["antecedents"], wanted.antecedents, ANTECEDENTS)
    if wanted.mentions:
        join_shards(extras["mentions"], wanted.mentions, ENTITY_MENTIONS)
    for shard in shards_in(extras["tagged"]) if wanted.show else ():
        sys.stdout.buffer.write(storage.read(shard))  # UTF-8, whatever the locale
        sys.stdout.buffer.flush()


def predict(
    runner: Runner,
    paths: Sequence[str],
    wanted: Outputs,
    model_path: str | None,
    settings: Settings,
    overwrite: bool = False,
    resume: bool = False,
) -> Tally:
    _check(wanted, settings, overwrite)
    inputs = runner.find_inputs(paths, columns_of(settings))
    model_path = model_path and runner.reachable(model_path)
    out = runner.reachable(wanted.out or f"{runner.scratch('unwanted')}.jsonl")
    model = load_model(model_path)
    if model.settings.gold_mentions and not settings.gold_mentions:
        cause = "this model was trained on gold mentions; pass --gold-mentions"
        raise InputError(cause, model_path)
    model = model.used_with(settings.gold_mentions, settings.with_singletons)
    check_output(out, overwrite)
    begun_with = {
        "input files": inputs.fingerprint,
        "model weights": xxhash.xxh3_64_hexdigest(model.weights.data),
        "settings": [
            model.settings.model_dump(mode="json"),
            settings.model_dump(include=_OF_OUTPUT),
        ],
        "outputs": list(_extras(wanted, "")),
        "software": VERSION,
    }
    with unfinished_work(outputs.aside(out), begun_with, resume, _RECEIPTS) as work:
        staged = outputs.StagedFolder(storage.join(work, "output"), "predictions")
        staged.manifest["settings"] = model.settings.model_dump(mode="json")
        extras, receipts = _extras(wanted, work), storage.join(work, _RECEIPTS)
        format = "jsonl" if settings.replace_pronouns else format_of(out)
        writer = ShardWriter(
            staged.path, format, True, settings.replace_pronouns, (*extras.items(),)
        )
        with_links = bool({"antecedents", "links"} & extras.keys())
        steps = preparing(model.settings, settings.parser)
        steps |= resolving(model_path and storage.absolute(model_path), model.settings, with_links)
        announce_compiling()
        left, tally = _still_to_do(inputs, receipts)
        tally += process(runner, "Resolving", left, steps, writer, receipts)
        if not wanted.out:
            tally.warnings = [w for w in tally.warnings if "output leaves out" not in w]
        _check_tally(tally, inputs, settings, receipts)
        _deliver(wanted, extras)
        if not format_of(out):
            storage.remove(receipts)  # the shards are about to move
        publish_documents(staged, out, tally)
    return tally


def _check_tally(tally: Tally, inputs: Inputs, settings: Settings, receipts: str) -> None:
    try:
        tally.check(inputs, settings.max_rejected)
    except InputError:
        if not tally.counts["documents"]:
            storage.remove(receipts)  # otherwise a higher max_rejected can still use the work
        raise
