"""The subcommands that prepare, train and predict."""

import shutil
from functools import partial
from typing import Any

import click

from coref_lib.runtime.errors import InputError

from .job import INPUTS, JobCommand, Status, open_job, option, status_of
from .terminal import show

_ROWS = "id_column text_column"
_OF_TRAINING = "approach features epochs shards parser device with_singletons gold_mentions"
_RESUME = option(
    "--resume", is_flag=True, group="Running", help="Continue a run that was interrupted."
)
_RESUMABLE = "The folder for the results. Name it again to continue an interrupted run."
_output = partial(option, group="Outputs")


def _bundled(name: str) -> str:
    from importlib.resources import files

    return str(files("coref_configs") / name)


@click.command(cls=JobCommand)
@click.argument("file", metavar="[CONFIG]", required=False)
@option(
    "--out",
    metavar="DIR",
    required=True,
    help="The folder for the model, predictions, scores and report.",
)
def run(file: str | None, out: str, config: tuple[str, ...], **flags: Any) -> Status:
    """Train, predict, score and analyse in one go.

    CONFIG is a YAML file that sets train, and dev or test. Without one, the sample corpus is used.
    Running it again reuses the stages whose data and settings have not changed, and needs
    --overwrite to redo the others.
    """
    configs = (file, *config) if file else config or (_bundled("sample.yaml"),)
    with open_job(configs, **flags) as job:
        from ..jobs.run import run

        job.guard_inputs([*job.settings.training_inputs, *job.settings.test], out)
        with job.alone_in(out):
            text, rejected = run(job.runner, out, job.settings, job.overwrite)
    show(f"{text}\nReport: {out.rstrip('/')}/report/index.html")
    return status_of(rejected)


@click.command(cls=JobCommand, settings=f"{_ROWS} markup parser features")
@INPUTS
@option("--out", metavar="DIR", required=True, help="The folder to write.")
def prepare(inputs: tuple[str, ...], out: str, **flags: Any) -> Status:
    """Parse documents once, for several later jobs.

    This stores the documents, their mentions and their features as Parquet. Give that folder to
    train or predict as INPUT.
    """
    with open_job(**flags) as job:
        from ..jobs.prepare import prepare

        job.guard_inputs(inputs, out, needs_chains=True)
        tally = prepare(job.runner, inputs, out, job.settings, job.overwrite)
    show(f"Prepared {tally.describe()} in {out}{tally.describe_left_out()}")
    return status_of(tally.rejected)


@click.command(cls=JobCommand, settings=f"{_OF_TRAINING} language seed teacher labels {_ROWS}")
@click.argument("inputs", metavar="[INPUT]...", nargs=-1)
@option("--out", metavar="MODEL", required=True, help="The model file to write.")
@option(
    "--dev",
    metavar="INPUT",
    multiple=True,
    help="Score each epoch on these annotated documents, keep the best, and calibrate its "
    "confidence on them.",
)
@option(
    "--from",
    "from_model",
    metavar="MODEL",
    help="Start from this model: fast, balanced, accurate, multilingual or a file.",
)
@option(
    "--encoder",
    metavar="NAME",
    help="Train a network on this pretrained encoder: a name on the Hugging Face hub, or a folder.",
)
@option(
    "--unlabelled",
    metavar="INPUT",
    multiple=True,
    group="Distillation",
    help="Raw text for the teacher to label.",
)
@_RESUME
def train(inputs: tuple[str, ...], out: str, resume: bool, **flags: Any) -> Status:
    """Train a model on annotated documents.

    By default this trains a new sparse model, like fast. With --teacher and --unlabelled, a small
    network learns from another model's predictions, and INPUT is optional.
    """
    with open_job(train=inputs, **flags) as job:
        if not (inputs or job.settings.unlabelled):
            raise click.UsageError(
                "Give annotated INPUT, or --unlabelled INPUT and --teacher MODEL."
            )
        from ..jobs.train import train

        job.guard_inputs(job.settings.training_inputs, out)
        trained, rejected = train(job.runner, out, job.settings, job.overwrite, resume)
    dev = f" (dev CoNLL F1 {100 * max(f1):.2f})" if (f1 := trained.dev_conll_f1) else ""
    show(f"Wrote the model of epoch {trained.epoch}{dev}{job.settings.gold_label} to {out}")
    return status_of(rejected)


@click.command(cls=JobCommand, settings="shards seed")
@click.argument("inputs", metavar="TREEBANK...", nargs=-1, required=True)
@option("--out", metavar="PARSER", required=True, help="The parser file to write.")
@option(
    "--dev",
    metavar="TREEBANK",
    multiple=True,
    help="Score each epoch on this treebank, and keep the best.",
)
@option(
    "--epochs", type=int, metavar="N", help="The number of passes over the treebank.  [default: 10]"
)
@_RESUME
def train_parser(inputs: tuple[str, ...], out: str, resume: bool, **flags: Any) -> Status:
    """Train your own English parser, to use as --parser.

    A TREEBANK is CoNLL-U with tags and dependencies. The parser learns names from the entity
    types in Entity=, as GUM has them, and finds none without those.
    """
    with open_job(train=inputs, **flags) as job:
        from ..jobs.train_parser import train_parser

        job.guard_inputs([*inputs, *job.settings.dev], out)
        text, rejected = train_parser(job.runner, out, job.settings, job.overwrite, resume)
    show(text)
    return status_of(rejected)


@click.command(cls=JobCommand, settings=f"* gold_mentions {_ROWS} speaker_column group_by")
@INPUTS
@_output(
    "--out",
    metavar="PATH",
    help="Write the documents with their entities to a .jsonl, .conll or .conllu file, to a "
    "folder, or with - to standard output.",
)
@_output(
    "--show",
    is_flag=True,
    help="Print each text, with its mentions in brackets and numbered by entity.",
)
@_output("--table", metavar="FILE", help="Write the input's rows with their results added.")
@_output("--entities", metavar="FILE", help="Write a row for each entity of each document.")
@_output(
    "--chunks",
    metavar="FILE",
    help="Cut each text into chunks for a search index, add the names that a chunk lacks, and "
    "write a row for each.",
)
@_output("--mentions", metavar="FILE", help="Write a row for each mention.")
@_output(
    "--sentences",
    metavar="FILE",
    help="Write a row for each sentence, with names added as in chunks.",
)
@_output("--quotations", metavar="FILE", help="Write a row for each quotation, with its speaker.")
@_output(
    "--corpus-entities",
    metavar="FILE",
    help="Join named entities across documents, and write a row for each.",
)
@_output(
    "--antecedents",
    metavar="FILE",
    help="Also write which earlier mention each mention was linked to.",
)
@_output("--texts", metavar="DIR", help="Write a copy of each text with its pronouns rewritten.")
@_output(
    "--html",
    metavar="FILE",
    help="Write a page on which to read the texts and follow their entities.",
)
@_output(
    "--brat",
    metavar="DIR",
    help="Write each text with its entities, to correct in the annotation tool brat.",
)
@option(
    "--model",
    metavar="MODEL",
    group="Model",
    help="fast, balanced, accurate, multilingual, or a file from train.  [default: balanced]",
)
@_RESUME
def predict(inputs: tuple[str, ...], model: str | None, resume: bool, **flags: Any) -> Status:
    """Find which words refer to the same person or thing.

    INPUT is a file, a folder, a quoted glob, or - for standard input. Name one output or more.
    A FILE of rows ends in .parquet, .csv, .tsv or .jsonl.

    With --chunks or --sentences, --style and --min-confidence apply to that output. Otherwise
    they turn on --replace-pronouns.
    """
    from coref_schemas.settings import implies_rewriting

    from ..io.outputs.destinations import Destinations

    wanted = Destinations(*map(flags.pop, Destinations._fields))
    if not (wanted.out or wanted.show or {*wanted.paths} - {"antecedents"}):
        raise click.UsageError("Name an output, such as --show, --out PATH or --table FILE.")
    if implies_rewriting(flags, wanted.has_passages):
        flags["replace_pronouns"] = True
    with open_job(**flags) as job:
        from ..jobs.predict import predict

        job.guard_inputs(
            [*inputs, model], *wanted.paths.values(), needs_chains=job.settings.gold_mentions
        )
        # A config may serve other outputs too, so it asks for rewriting only where there is room.
        settings, given = job.settings, job.settings.model_dump(exclude_unset=True)
        if wanted.holds_new_text and implies_rewriting(given, wanted.has_passages):
            settings = settings.model_copy(
                update={"replace_pronouns": given.get("replace_pronouns", True)}
            )
        tally = predict(job.runner, inputs, wanted, model, settings, job.overwrite, resume)
    if paths := ", ".join(wanted.paths.values()):
        written = tally.describe() + job.settings.gold_label
        show(
            f"Wrote {written} to {paths}{tally.describe_left_out()}",
            err=wanted.show or wanted.out == "-",
        )
    return status_of(tally.rejected)


@click.command(cls=JobCommand)
@click.argument("file", metavar="CONFIG")
@option("--out", metavar="DIR", required=True, help=_RESUMABLE)
def tune(file: str, out: str, config: tuple[str, ...], **flags: Any) -> Status:
    """Search a grid of settings for the best sparse model.

    CONFIG is a YAML file that sets train, dev and tune. The winning settings go to best.yaml.
    """
    with open_job((file, *config), **flags) as job:
        from ..jobs.trials import tune

        job.guard_inputs(job.settings.training_inputs, out)
        with job.alone_in(out):
            text, rejected = tune(job.runner, out, job.settings, job.overwrite)
    show(text)
    return status_of(rejected)


@click.command(cls=JobCommand, settings="epochs")
@click.argument("train")
@click.argument("dev")
@option("--out", metavar="DIR", required=True, help=_RESUMABLE)
@option(
    "--only",
    metavar="PATTERN",
    multiple=True,
    help="Train only the variants that match, as in 'pair-*'.",
)
@option(
    "--features",
    metavar="NAME",
    help="The features of every variant.  [default: classic]",
)
def survey(out: str, only: tuple[str, ...], **flags: Any) -> Status:
    """Train and compare every kind of model in the thesis.

    Each variant is trained on the annotated corpus TRAIN, and scored on DEV.
    """
    with open_job(**flags) as job:
        from ..jobs.trials import survey

        settings = job.settings
        if "features" not in settings.model_fields_set:
            settings = settings.model_copy(update={"features": "classic"})

        job.guard_inputs(job.settings.training_inputs, out)
        with job.alone_in(out):
            text, rejected = survey(job.runner, out, settings, only, job.overwrite)
    show(text)
    return status_of(rejected)


@click.command()
@click.option("--out", metavar="DIR", required=True, help="The folder to create.")
def sample(out: str) -> Status:
    """Copy the sample files that the guides use."""
    try:
        shutil.copytree(_bundled("sample"), out)
    except FileExistsError:
        raise InputError("this exists already; name a new folder", out) from None
    show(f"Wrote the sample files to {out}")
    return Status.DONE


COMMANDS = (predict, train, run, prepare, train_parser, tune, survey, sample)
