"""`coref predict`: new chains for each document."""

from collections.abc import Sequence
from typing import NamedTuple

from coref_lib.errors import InputError
from pipelines import outputs, storage
from pipelines.inputs import columns_of, find_inputs
from pipelines.models import load_model
from pipelines.progress import announce_compiling, progress_bar
from pipelines.runners.runner import Runner, mode_for
from pipelines.tally import Tally
from pipelines.transforms.documents import ReadDocuments
from pipelines.transforms.mentions import ExtractMentions
from pipelines.transforms.parsing import AddSyntax
from pipelines.transforms.resolving import Resolve
from pipelines.transforms.stages import Write
from pipelines.writing import ShardWriter, format_of, join_shards, publish_documents, shards_in
from schemas.records import ANTECEDENTS, ENTITY_MENTIONS
from schemas.settings import Settings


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


def _extras(wanted: Outputs, folder: str, runner: Runner) -> dict[str, str]:
    """The folder for the shards of each thing that is written beside the documents."""
    is_folder = wanted.out is not None and format_of(wanted.out) is None
    as_records = (wanted.antecedents or "").endswith(".parquet")
    kept = {"antecedents": is_folder or as_records, "mentions": is_folder or wanted.mentions}
    passing = {"links": wanted.antecedents and not as_records, "tagged": wanted.show}
    return {name: storage.join(folder, name) for name in kept if kept[name]} | {
        name: runner.scratch(name) for name in passing if passing[name]
    }


def _deliver(wanted: Outputs, extras: dict[str, str]) -> None:
    if wanted.antecedents and "links" in extras:
        join_shards(extras["links"], wanted.antecedents)
    elif wanted.antecedents:
        join_shards(extras["antecedents"], wanted.antecedents, ANTECEDENTS)
    if wanted.mentions:
        join_shards(extras["mentions"], wanted.mentions, ENTITY_MENTIONS)
    for shard in shards_in(extras["tagged"]) if wanted.show else ():
        print(storage.read(shard).decode(), end="")


def predict(
    runner: Runner,
    paths: Sequence[str],
    wanted: Outputs,
    model_path: str | None,
    settings: Settings,
    overwrite: bool = False,
) -> Tally:
    _check(wanted, settings, overwrite)
    inputs, model = find_inputs(paths, columns_of(settings)), load_model(model_path)
    if model.settings.gold_mentions and not settings.gold_mentions:
        raise InputError(
            "this model was trained on gold mentions; pass --gold-mentions", model_path
        )
    model = model.used_with(settings.gold_mentions, settings.with_singletons)
    out = wanted.out or f"{runner.scratch('unwanted')}.jsonl"
    with publish_documents(runner, out, "predictions", overwrite) as (folder, manifest):
        announce_compiling()
        extras = _extras(wanted, folder, runner)
        with_links = bool({"antecedents", "links"} & extras.keys())
        format = "jsonl" if settings.replace_pronouns else format_of(out)
        writer = ShardWriter(folder, format, True, settings.replace_pronouns, (*extras.items(),))
        with progress_bar("Resolving", inputs.size, "B", runner.is_local) as progress:
            tally: Tally = runner.compute(
                lambda pipeline: (
                    pipeline
                    | ReadDocuments(inputs, progress)
                    | AddSyntax(settings.parser)
                    | ExtractMentions(model.settings)
                    | Resolve(
                        model_path and storage.absolute(model_path), model.settings, with_links
                    )
                    | Write(writer)
                ),
                mode_for(inputs.work),
            )
        if not wanted.out:
            tally.warnings = [w for w in tally.warnings if "output leaves out" not in w]
        tally.check(inputs, settings.max_rejected)
        manifest |= tally.summary() | {"settings": model.settings.model_dump(mode="json")}
        _deliver(wanted, extras)
    return tally
