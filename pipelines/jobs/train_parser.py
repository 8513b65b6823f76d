"""`coref train-parser`: the pipelines of `coref train`, on a treebank."""

from dataclasses import replace

from coref_lib.learning.sharding import default_shard_count
from coref_lib.runtime.errors import InputError
from coref_schemas.model_settings import ModelSettings
from coref_schemas.settings import ENGLISH, Settings

from ..io.files import storage
from ..io.outputs.publishing import Publication
from ..io.work.checkpoints import EPOCHS, Checkpoints
from ..io.work.progress import say, warn
from ..io.work.training_tasks import ParserTask
from ..io.work.unfinished import unfinished_work
from ..runners.runner import Runner
from .epochs import begun_with, fit, publish, store_treebank

_DEFAULTS = {"epochs": 10, "hash_bits": 24, "step_size": 12.0, "seed": 0, "shards": None}
_WORDS_PER_SHARD = 500_000


def train_parser(
    runner: Runner, out: str, settings: Settings, overwrite: bool = False, resume: bool = False
) -> tuple[str, int]:
    """What to show the user, and how many documents were rejected."""
    if settings.language not in (None, ENGLISH):
        raise InputError("a parser is for English; --model multilingual needs none")
    inputs, dev_inputs = runner.find_inputs(settings.train), runner.find_inputs(settings.dev)
    publication = Publication({(out := runner.reachable(out)): False}, overwrite)
    corpus = store_treebank(runner, inputs)
    dev = store_treebank(runner, dev_inputs) if settings.dev else None
    say(corpus.tally.describe())
    counts = corpus.tally.counts
    if not counts["with_types"]:
        warn(["no mention here has an entity type, so this parser will find no names"])
    chosen = _DEFAULTS | settings.model_dump(include=settings.model_fields_set & _DEFAULTS.keys())
    shards = chosen["shards"] or default_shard_count(counts["words"], _WORDS_PER_SHARD)
    chosen["shards"] = min(shards, counts["documents"])
    # A parser has no such features, but its checkpoints name them.
    task = ParserTask(ModelSettings.model_validate(chosen | {"features": "extended"}))
    folder, begun = f"{storage.absolute(out)}.partial", begun_with(corpus, dev, task.settings)
    with publication, unfinished_work(folder, begun, resume, EPOCHS, runner.shared_folder):
        checkpoints = Checkpoints(folder, task)
        fitted = fit(runner, corpus, dev, checkpoints, say)
        marks = f" (dev {checkpoints.scores(fitted.epoch)})" if dev else ""
        training = chosen | {
            "inputs": inputs.base_names,
            "fingerprint": corpus.fingerprint,
            "words": counts["words"],
            "epoch": fitted.epoch,
        }
        parser = replace(checkpoints.trained(fitted.epoch), training=training)
        rejected = publish(publication, parser.to_bytes(), fitted, corpus, dev)
    return f"Wrote the parser of epoch {fitted.epoch}{marks} to {out}", rejected
