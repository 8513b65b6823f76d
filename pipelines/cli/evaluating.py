"""The subcommands that judge a system's output."""

import json
from typing import Any

import click

from pipelines.cli.job import JobCommand, Status, open_job


@click.command(cls=JobCommand)
@click.argument("key")
@click.argument("response")
@click.option("--json", "as_json", is_flag=True, help="Print unrounded fractions and counts.")
def score(key: str, response: str, as_json: bool, **flags: Any) -> Status:
    """Score a RESPONSE against the gold chains in KEY."""
    from coref_lib.metrics.table import score_summary, score_table
    from pipelines.jobs.score import score

    with open_job(**flags) as job:
        statistics = score(job.runner, [key], response)
    click.echo(
        json.dumps(score_summary(statistics), indent=2) if as_json else score_table(statistics)
    )
    return Status.DONE


COMMANDS = (score,)
