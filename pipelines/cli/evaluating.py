"""The subcommands for any system's output."""

import json
from functools import partial
from typing import Any

import click

from coref_schemas import WRITTEN_FORMATS

from .job import INPUTS, JobCommand, Status, open_job, option, status_of
from .terminal import show

_SCORING = "singletons match seed"
_JSON = option(
    "--json", "as_json", is_flag=True, help="Print JSON, with unrounded scores from 0 to 1."
)


def _as_fraction(context: click.Context, option: click.Parameter, f1: float | None) -> float | None:
    if f1 is not None and not 0 <= f1 <= 100:
        raise click.BadParameter("give a percentage such as 60.5, or a fraction such as 0.605")
    return f1 / 100 if f1 is not None and f1 > 1 else f1


@click.command(cls=JobCommand, settings=_SCORING)
@click.argument("key")
@click.argument("response")
@_JSON
@option(
    "--by",
    metavar="FIELD",
    multiple=True,
    help="Also break the scores down by this field of the key's metadata, such as genre.",
)
@option("--per-document", is_flag=True, help="Also score each document.")
@option(
    "--bootstrap",
    metavar="N",
    type=click.IntRange(0, 1_000_000),
    default=0,
    help="Add 95% confidence intervals from N resamples of the documents, such as 1000.",
)
@option(
    "--fail-under",
    metavar="F1",
    type=float,
    callback=_as_fraction,
    help="Exit with status 4 if CoNLL F1 is below this, as in 60.5 or 0.605.",
)
def score(
    key: str,
    response: str,
    as_json: bool,
    by: tuple[str, ...],
    per_document: bool,
    bootstrap: int,
    fail_under: float | None,
    **flags: Any,
) -> Status:
    """Score any system's output with the standard metrics.

    KEY has the correct entities, and RESPONSE the system's. They may be in different formats.
    """
    from coref_lib.metrics.table import Detail, score_summary, score_table

    from ..jobs.score import score

    with open_job(**flags) as job:
        detail = Detail(by, per_document, bootstrap, job.settings.seed)
        summarise = partial(score_summary, detail=detail)
        rows = job.runner.scratch("rows") if detail.needs_documents else None
        summary = score(job.runner, key, [response], job.settings, summarise, rows)
    show(json.dumps(summary, indent=2) if as_json else score_table(summary))
    if fail_under is not None and (f1 := summary["conll_f1"]) < fail_under:
        show(f"CoNLL F1 {100 * f1:.4f} is below {100 * fail_under:g}", err=True)
        return Status.GATE_FAILED
    return Status.DONE


@click.command(cls=JobCommand, settings=_SCORING)
@click.argument("key")
@click.argument("response_a")
@click.argument("response_b")
@_JSON
@option(
    "--trials",
    type=click.IntRange(1),
    default=10_000,
    metavar="N",
    help="The number of trials in the randomisation test.  [default: 10000]",
)
def compare(
    key: str, response_a: str, response_b: str, as_json: bool, trials: int, **flags: Any
) -> Status:
    """Test whether two systems' scores differ significantly."""
    from coref_lib.metrics.table import comparison_summary, comparison_table

    from ..jobs.score import score

    with open_job(**flags) as job:
        summarise = partial(comparison_summary, trials=trials, seed=job.settings.seed)
        rows = job.runner.scratch("rows")
        summary = score(job.runner, key, [response_a, response_b], job.settings, summarise, rows)
    show(json.dumps(summary, indent=2) if as_json else comparison_table(summary))
    return Status.DONE


@click.command(cls=JobCommand)
@INPUTS
@option(
    "--out",
    metavar="PATH",
    required=True,
    help="A .jsonl, .conll or .conllu file, a folder, or - for standard output.",
)
@option(
    "--format",
    type=click.Choice([*WRITTEN_FORMATS, "brat"]),
    help="The format, where --out is a folder or -.",
)
def convert(inputs: tuple[str, ...], out: str, format: str | None, **flags: Any) -> Status:
    """Convert annotated documents to another format."""
    with open_job(**flags) as job:
        from ..jobs.convert import convert

        job.guard_inputs(inputs, *{out} - {"-"})
        tally = convert(job.runner, inputs, out, format, job.overwrite)
    if out != "-":
        show(f"Wrote {tally.describe()} to {out}")
    return status_of(tally.rejected)


@click.command(cls=JobCommand, settings="recall_tree precision_tree pages")
@click.argument("paths", metavar="KEY RESPONSE...", nargs=-1, required=True)
@option("--out", metavar="DIR", required=True, help="The folder for the report.")
@option(
    "--antecedents",
    metavar="FILE",
    multiple=True,
    help="The links that a system chose, as predict --antecedents writes them.",
)
@option(
    "--model",
    metavar="MODEL",
    multiple=True,
    help="The model that made a response, so that the report can explain its errors.",
)
@option(
    "--by",
    metavar="FIELD",
    multiple=True,
    help="Break the errors down by this metadata field.  [default: genre]",
)
def analyze(
    paths: tuple[str, ...],
    out: str,
    antecedents: tuple[str, ...],
    model: tuple[str, ...],
    by: tuple[str, ...],
    **flags: Any,
) -> Status:
    """Find each system's errors and write a report.

    Repeat --model and --antecedents in the order of the responses, with - to skip one. Given
    only one file, the report shows that file's entities.
    """
    from coref_lib.analysis.summary import name_systems

    from ..jobs.analyze import analyze

    key, responses = (paths[:1], paths[1:]) if paths[1:] else ((), paths)
    systems = name_systems(responses, antecedents, model)
    with open_job(**flags) as job:
        job.guard_inputs([*paths, *(path for path in antecedents + model if path != "-")], out)
        summary = analyze(job.runner, key, systems, out, job.settings, by, job.overwrite)
    show(f"{summary.error_counts()}\nReport: {out.rstrip('/')}/index.html".lstrip())
    return Status.DONE


@click.command(cls=JobCommand)
@click.argument("file", metavar="CONFIG")
@option(
    "--out",
    metavar="DIR",
    required=True,
    help="The folder for the history. Use the same one every night.",
)
@option("--accept", is_flag=True, help="Make this run the baseline even if its scores fail a gate.")
def nightly(file: str, out: str, accept: bool, config: tuple[str, ...], **flags: Any) -> Status:
    """Evaluate a resolver, and fail if it has become worse.

    CONFIG is a YAML file with the section nightly.
    """
    from coref_lib.nightly.messages import markdown

    from ..io.outputs.nightly_history import record_error
    from ..jobs.nightly import nightly

    try:
        with open_job((file, *config), **flags) as job:
            job.guard_inputs(job.settings.nightly.inputs if job.settings.nightly else (), out)
            run = nightly(job.runner, out, job.settings, accept)
    except BaseException as error:
        record_error(out, str(error) or "It was interrupted.")
        raise
    show(f"{markdown(run)}\nDashboard: {out.rstrip('/')}/index.html")
    return Status.GATE_FAILED if run.status == "failed" else Status.DONE


COMMANDS = (score, compare, analyze, convert, nightly)
