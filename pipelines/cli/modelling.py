"""The subcommands that prepare, train and predict."""

from typing import Any

import click

from .job import INPUTS, JobCommand, Status, open_job, status_of
from .terminal import show

_FEATURES = click.option(
    "--features", metavar="NAME", help="classic, extended, lean or universal.  [default: extended]"
)
_LANGUAGE = click.option("--language", metavar="CODE", help="Of the corpus, such as cs or de.")
_PARSER = click.option(
    "--parser", metavar="NAME", help="A spaCy pipeline, or a parser's file.  [default: builtin]"
)
_ID_COLUMN = click.option("--id-column", metavar="NAME", help="Of rows of text.  [default: id]")
_TEXT_COLUMN = click.option("--text-column", metavar="NAME", help="[default: text]")
_MARKUP = click.option(
    "--markup", metavar="NAME", help="markdown, html or plain, whatever a file's ending."
)
_DEVICE = click.option(
    "--device", metavar="NAME", help="For an encoder: auto, cpu or cuda.  [default: auto]"
)
_RESUME = click.option("--resume", is_flag=True, help="Go on from where a run was stopped.")
_SHARDS = click.option(
    "--shards", type=int, help="Parts trained apart.  [default: by the corpus's size]"
)
_SEED = click.option("--seed", type=int, help="Fixes the shards and their order.  [default: 0]")
_SINGLETONS = click.option(
    "--with-singletons", is_flag=True, default=None, help="Also find entities of one mention."
)
_GOLD_MENTIONS = click.option(
    "--gold-mentions", is_flag=True, default=None, help="Take the mentions from the input's chains."
)


@click.command(cls=JobCommand)
@click.argument("file", metavar="[CONFIG]", required=False)
@click.option("--out", metavar="DIR", required=True, help="The folder for every result.")
def run(file: str | None, out: str, config: tuple[str, ...], **flags: Any) -> Status:
    """Prepare, train, predict, score and analyse.

    Without a CONFIG, this runs on the bundled sample.
    """
    from importlib.resources import files

    configs = (file, *config) if file else config or (str(files("coref_configs") / "sample.yaml"),)
    with open_job(configs, **flags) as job:
        from ..jobs.run import run

        job.spare([*job.settings.training_inputs, *job.settings.test], out)
        with job.alone_in(out):
            text, rejected = run(job.runner, out, job.settings, job.overwrite)
    show(f"{text}\nReport: {out.rstrip('/')}/report/index.html")
    return status_of(rejected)


@click.command(cls=JobCommand)
@INPUTS
@click.option("--out", metavar="DIR", required=True, help="The folder for the records.")
@_FEATURES
@_ID_COLUMN
@_TEXT_COLUMN
@_MARKUP
@_PARSER
def prepare(inputs: tuple[str, ...], out: str, **flags: Any) -> Status:
    """Store documents, mentions and features as Parquet."""
    with open_job(**flags) as job:
        from ..jobs.prepare import prepare

        job.spare(inputs, out, needs_chains=True)
        tally = prepare(job.runner, inputs, out, job.settings, job.overwrite)
    show(f"Prepared {tally.describe()} in {out}{tally.describe_left_out()}")
    return status_of(tally.rejected)


@click.command(cls=JobCommand)
@INPUTS
@click.option("--out", metavar="MODEL", required=True, help="The model file to write.")
@click.option("--dev", metavar="INPUT", multiple=True, help="Score each epoch and keep the best.")
@click.option("--approach", metavar="NAME", help="Which structure.  [default: ranking-latent]")
@click.option("--from", "from_model", metavar="MODEL", help="Go on from fast, accurate or a file.")
@_FEATURES
@_LANGUAGE
@click.option("--encoder", metavar="NAME", help="Adapt this encoder, from the hub or a folder.")
@_DEVICE
@click.option("--epochs", type=int, help="Passes over the corpus.  [default: 5]")
@_SHARDS
@_SEED
@_PARSER
@_SINGLETONS
@_GOLD_MENTIONS
@_RESUME
def train(inputs: tuple[str, ...], out: str, resume: bool, **flags: Any) -> Status:
    """Train a model on annotated documents."""
    with open_job(train=inputs, **flags) as job:
        from ..jobs.train import train

        job.spare(job.settings.training_inputs, out)
        trained, rejected = train(job.runner, out, job.settings, job.overwrite, resume)
    dev = f" (dev CoNLL F1 {100 * max(f1):.2f})" if (f1 := trained.dev_conll_f1) else ""
    show(f"Wrote the model of epoch {trained.epoch}{dev}{job.settings.gold_label} to {out}")
    return status_of(rejected)


@click.command(cls=JobCommand)
@click.argument("inputs", metavar="TREEBANK...", nargs=-1, required=True)
@click.option("--out", metavar="PARSER", required=True, help="The file to write, for --parser.")
@click.option("--dev", metavar="TREEBANK", multiple=True, help="Score each epoch, keep the best.")
@click.option("--epochs", type=int, help="Passes over the treebank.  [default: 10]")
@_LANGUAGE
@_SHARDS
@_SEED
@_RESUME
def train_parser(inputs: tuple[str, ...], out: str, resume: bool, **flags: Any) -> Status:
    """Train a parser for raw text on CoNLL-U."""
    with open_job(train=inputs, **flags) as job:
        from ..jobs.train_parser import train_parser

        job.spare([*inputs, *job.settings.dev], out)
        text, rejected = train_parser(job.runner, out, job.settings, job.overwrite, resume)
    show(text)
    return status_of(rejected)


@click.command(cls=JobCommand)
@INPUTS
@click.option("--out", metavar="PATH", help="A .conll, .conllu or .jsonl file, a folder, or -.")
@click.option("--model", metavar="MODEL", help="fast, accurate or a file.  [default: fast]")
@click.option("--encoder", metavar="FOLDER", help="A copy of the encoder that the model names.")
@_DEVICE
@click.option("--show", is_flag=True, help="Print each text with its entities tagged.")
@click.option("--mentions", metavar="FILE", help="Also write a row per mention, as .parquet.")
@click.option("--antecedents", metavar="FILE", help="Also write each link; .parquet has scores.")
@click.option(
    "--table", metavar="FILE", help="The input's rows with results: .parquet, .csv, .tsv, .jsonl."
)
@click.option("--entities", metavar="FILE", help="A row per entity, with its aliases and count.")
@click.option(
    "--chunks", metavar="FILE", help="A row per chunk, with names for its first pronouns."
)
@click.option("--chunk-words", type=int, help="The most in a chunk.  [default: 200]")
@click.option("--html", metavar="FILE", help="A page to read: the cast, and the text with one lit.")
@click.option("--texts", metavar="DIR", help="Each text rewritten, as a file in its own format.")
@click.option("--brat", metavar="DIR", help="Each text with its entities, to correct in brat.")
@click.option(
    "--replace-pronouns", is_flag=True, default=None, help="Add `resolved_text` and its `edits`."
)
@click.option(
    "--min-confidence", type=float, metavar="P", help="Of a pronoun to rewrite.  [default: 0.7]"
)
@click.option(
    "--style", metavar="NAME", help="replace, or annotate: She [Ada].  [default: replace]"
)
@click.option(
    "--lasting-entities/--no-lasting-entities",
    default=None,
    help="Follow names and speakers.  [default: in text that coref parses]",
)
@_ID_COLUMN
@_TEXT_COLUMN
@click.option("--speaker-column", metavar="NAME", help="Rows are turns, and this says whose.")
@click.option("--group-by", metavar="COLUMN", help="Rows that share it are one conversation.")
@_MARKUP
@_PARSER
@_SINGLETONS
@_GOLD_MENTIONS
@_RESUME
def predict(inputs: tuple[str, ...], model: str | None, resume: bool, **flags: Any) -> Status:
    """Find the entities in raw text or in annotated documents. The input - is standard input."""
    from ..io.outputs.destinations import Destinations

    wanted = Destinations(*map(flags.pop, Destinations._fields))
    if not (wanted.out or wanted.show or {*wanted.paths} - {"antecedents"}):
        outputs = "--table FILE, --chunks FILE, --texts DIR, --entities FILE, --mentions FILE"
        outputs += ", --html FILE, --brat DIR"
        raise click.UsageError(f"Give --out PATH, {outputs} or --show.")
    if (flags["style"] or flags["min_confidence"] is not None) and not wanted.chunks:
        flags["replace_pronouns"] = True
    with open_job(**flags) as job:
        from ..jobs.predict import predict

        job.spare([*inputs, model], *wanted.paths.values(), needs_chains=job.settings.gold_mentions)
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
@click.option("--out", metavar="DIR", required=True, help="The same folder again resumes.")
def tune(file: str, out: str, config: tuple[str, ...], **flags: Any) -> Status:
    """Search a grid of settings for the best on dev."""
    with open_job((file, *config), **flags) as job:
        from ..jobs.tune import tune

        job.spare(job.settings.training_inputs, out)
        with job.alone_in(out):
            text, rejected = tune(job.runner, out, job.settings, job.overwrite)
    show(text)
    return status_of(rejected)


@click.command(cls=JobCommand)
@click.argument("train")
@click.argument("dev")
@click.option("--out", metavar="DIR", required=True, help="The same folder again resumes.")
@click.option("--only", metavar="PATTERN", multiple=True, help="Some variants, as in 'pair-*'.")
@click.option("--epochs", type=int, help="Passes over the corpus.  [default: 5]")
@click.option("--features", metavar="NAME", default="classic", show_default=True)
def survey(out: str, only: tuple[str, ...], **flags: Any) -> Status:
    """Train and compare every variant, as the thesis's chapter 8 does."""
    with open_job(**flags) as job:
        from ..jobs.survey import survey

        job.spare(job.settings.training_inputs, out)
        with job.alone_in(out):
            text, rejected = survey(job.runner, out, job.settings, only, job.overwrite)
    show(text)
    return status_of(rejected)


COMMANDS = (run, prepare, train, train_parser, predict, tune, survey)
