"""The subcommands that prepare, train and predict."""

from functools import partial
from typing import Any

import click

from .job import INPUTS, JobCommand, Status, open_job, option, status_of
from .terminal import show

_ROWS = "id_column text_column"
_OF_TRAINING = "approach features epochs shards parser device with_singletons gold_mentions"
_RESUME = option("--resume", is_flag=True, group="Running", help="Go on from where a run stopped.")
_output = partial(option, group="Outputs")


@click.command(cls=JobCommand)
@click.argument("file", metavar="[CONFIG]", required=False)
@option("--out", metavar="DIR", required=True, help="The folder for every result.")
def run(file: str | None, out: str, config: tuple[str, ...], **flags: Any) -> Status:
    """Prepare, train, predict, score and analyse.

    Without a CONFIG, this runs on the bundled sample.
    """
    from importlib.resources import files

    configs = (file, *config) if file else config or (str(files("coref_configs") / "sample.yaml"),)
    with open_job(configs, **flags) as job:
        from ..jobs.run import run

        job.guard_inputs([*job.settings.training_inputs, *job.settings.test], out)
        with job.alone_in(out):
            text, rejected = run(job.runner, out, job.settings, job.overwrite)
    show(f"{text}\nReport: {out.rstrip('/')}/report/index.html")
    return status_of(rejected)


@click.command(cls=JobCommand, settings=f"{_ROWS} markup parser features")
@INPUTS
@option("--out", metavar="DIR", required=True, help="The folder for the records.")
def prepare(inputs: tuple[str, ...], out: str, **flags: Any) -> Status:
    """Store documents, mentions and features as Parquet."""
    with open_job(**flags) as job:
        from ..jobs.prepare import prepare

        job.guard_inputs(inputs, out, needs_chains=True)
        tally = prepare(job.runner, inputs, out, job.settings, job.overwrite)
    show(f"Prepared {tally.describe()} in {out}{tally.describe_left_out()}")
    return status_of(tally.rejected)


@click.command(cls=JobCommand, settings=f"{_OF_TRAINING} language seed teacher labels {_ROWS}")
@click.argument("inputs", metavar="INPUT...", nargs=-1)
@option("--out", metavar="MODEL", required=True, help="The model file to write.")
@option("--dev", metavar="INPUT", multiple=True, help="Score each epoch and keep the best.")
@option("--from", "from_model", metavar="MODEL", help="Go on from a bundled model or a file.")
@option("--encoder", metavar="NAME", help="Adapt this encoder, from the hub or a folder.")
@option("--unlabelled", metavar="INPUT", multiple=True, group="Distillation", help="Text to label.")
@_RESUME
def train(inputs: tuple[str, ...], out: str, resume: bool, **flags: Any) -> Status:
    """Train a model on annotated documents, on text that a teacher labels, or on both."""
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
@option("--out", metavar="PARSER", required=True, help="The file to write, for --parser.")
@option("--dev", metavar="TREEBANK", multiple=True, help="Score each epoch, keep the best.")
@option("--epochs", type=int, help="Passes over the treebank.  [default: 10]")
@_RESUME
def train_parser(inputs: tuple[str, ...], out: str, resume: bool, **flags: Any) -> Status:
    """Train a parser for raw text on CoNLL-U."""
    with open_job(train=inputs, **flags) as job:
        from ..jobs.train_parser import train_parser

        job.guard_inputs([*inputs, *job.settings.dev], out)
        text, rejected = train_parser(job.runner, out, job.settings, job.overwrite, resume)
    show(text)
    return status_of(rejected)


@click.command(cls=JobCommand, settings=f"* gold_mentions {_ROWS} speaker_column group_by")
@INPUTS
@_output("--out", metavar="PATH", help="A .conll, .conllu or .jsonl file, a folder, or -.")
@_output("--show", is_flag=True, help="Print each text with its entities tagged.")
@_output("--table", metavar="FILE", help="Each row with its results: .parquet, .csv, .tsv, .jsonl.")
@_output("--entities", metavar="FILE", help="A row per entity, with its aliases and count.")
@_output("--chunks", metavar="FILE", help="A row per chunk, with the names that it lacked.")
@_output("--mentions", metavar="FILE", help="A row per mention, with its entity and offsets.")
@_output("--sentences", metavar="FILE", help="A row per sentence, with the names that it lacked.")
@_output("--quotations", metavar="FILE", help="A row per quotation, with its speaker.")
@_output("--corpus-entities", metavar="FILE", help="A row per named entity of all the documents.")
@_output("--antecedents", metavar="FILE", help="Also write each link; .parquet has scores.")
@_output("--texts", metavar="DIR", help="Each text rewritten, as a file in its own format.")
@_output("--html", metavar="FILE", help="A page to read: the text, with any one entity lit.")
@_output("--brat", metavar="DIR", help="Each text with its entities, to correct in brat.")
@option(
    "--model",
    metavar="MODEL",
    group="Model",
    help="balanced (default), fast, accurate, multilingual or a file.",
)
@_RESUME
def predict(inputs: tuple[str, ...], model: str | None, resume: bool, **flags: Any) -> Status:
    """Find the entities in raw text or in annotated documents. The input - is standard input.

    Name one output or more. Unless --chunks or --sentences is one, --style and --min-confidence
    imply --replace-pronouns.
    """
    from coref_schemas.settings import implies_rewriting

    from ..io.outputs.destinations import Destinations

    wanted = Destinations(*map(flags.pop, Destinations._fields))
    if not (wanted.out or wanted.show or {*wanted.paths} - {"antecedents"}):
        outputs = "--table FILE, --chunks FILE, --texts DIR, --entities FILE, --mentions FILE"
        outputs += ", --sentences FILE, --quotations FILE, --corpus-entities FILE"
        outputs += ", --html FILE, --brat DIR"
        raise click.UsageError(f"Give --out PATH, {outputs} or --show.")
    if implies_rewriting(flags, wanted.has_passages):
        flags["replace_pronouns"] = True
    with open_job(**flags) as job:
        from ..jobs.predict import predict

        job.guard_inputs(
            [*inputs, model], *wanted.paths.values(), needs_chains=job.settings.gold_mentions
        )
        tally = predict(job.runner, inputs, wanted, model, job.settings, job.overwrite, resume)
    if paths := ", ".join(wanted.paths.values()):
        written = tally.describe() + job.settings.gold_label
        show(
            f"Wrote {written} to {paths}{tally.describe_left_out()}",
            err=wanted.show or wanted.out == "-",
        )
    return status_of(tally.rejected)


@click.command(cls=JobCommand)
@click.argument("file", metavar="CONFIG")
@option("--out", metavar="DIR", required=True, help="The same folder again resumes.")
def tune(file: str, out: str, config: tuple[str, ...], **flags: Any) -> Status:
    """Search a grid of settings for the best on dev."""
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
@option("--out", metavar="DIR", required=True, help="The same folder again resumes.")
@option("--only", metavar="PATTERN", multiple=True, help="Some variants, as in 'pair-*'.")
@option("--features", metavar="NAME", default="classic", show_default=True)
def survey(out: str, only: tuple[str, ...], **flags: Any) -> Status:
    """Train and compare every variant, as the thesis's chapter 8 does."""
    with open_job(**flags) as job:
        from ..jobs.trials import survey

        job.guard_inputs(job.settings.training_inputs, out)
        with job.alone_in(out):
            text, rejected = survey(job.runner, out, job.settings, only, job.overwrite)
    show(text)
    return status_of(rejected)


COMMANDS = (run, prepare, train, train_parser, predict, tune, survey)
