"""`coref predict`: new chains for each document."""

from collections.abc import Sequence

from coref_lib.errors import InputError
from pipelines import outputs, storage
from pipelines.inputs import find_inputs
from pipelines.models import load_model
from pipelines.progress import announce_compiling, progress_bar
from pipelines.runners.runner import Runner, mode_for
from pipelines.tally import Tally
from pipelines.transforms.documents import ReadDocuments
from pipelines.transforms.mentions import ExtractMentions
from pipelines.transforms.resolving import Resolve
from pipelines.transforms.stages import Write
from pipelines.writing import ShardWriter, format_of, join_shards, publish_documents
from schemas.settings import Settings


def predict(
    runner: Runner,
    paths: Sequence[str],
    out: str,
    model_path: str,
    settings: Settings,
    antecedents: str | None = None,
    overwrite: bool = False,
) -> Tally:
    if antecedents:
        if storage.absolute(antecedents) == storage.absolute(out):
            raise InputError("--antecedents and --out must be different paths")
        outputs.check_file(antecedents, overwrite)
    inputs, model = find_inputs(paths), load_model(model_path)
    if model.settings.gold_mentions and not settings.gold_mentions:
        raise InputError(
            "this model was trained on gold mentions; pass --gold-mentions", model_path
        )
    model = model.given_gold_mentions(settings.gold_mentions)
    as_records = antecedents is not None and antecedents.endswith(".parquet")
    lines = runner.scratch("antecedents") if antecedents and not as_records else None
    with publish_documents(runner, out, "predictions", overwrite) as (folder, manifest):
        announce_compiling()
        writer = ShardWriter(folder, format_of(out), as_records or not format_of(out), lines)
        with progress_bar("Resolving", inputs.size, "B", runner.is_local) as progress:
            tally: Tally = runner.compute(
                lambda pipeline: (
                    pipeline
                    | ReadDocuments(inputs, progress)
                    | ExtractMentions(model.settings)
                    | Resolve(storage.absolute(model_path), settings.gold_mentions)
                    | Write(writer)
                ),
                mode_for(inputs.size),
            )
        tally.check(inputs, settings.max_rejected)
        manifest |= tally.summary() | {"settings": model.settings.model_dump(mode="json")}
        if antecedents:
            join_shards(lines or storage.join(folder, "antecedents"), antecedents)
    return tally
