"""A night as it is stored: its figures as a table, and the rest as JSON."""

import json
from dataclasses import asdict
from datetime import datetime

import pyarrow as pa
from pydantic import TypeAdapter

from coref_lib.nightly.figures import Figure
from coref_lib.nightly.outcome import Run
from coref_lib.runtime.errors import InputError
from coref_schemas import NIGHTLY_VERSION
from coref_schemas.records import NIGHTLY_SCORES
from coref_schemas.stored import Json

_RUN = TypeAdapter(Run)


def run_as_json(run: Run) -> Json:
    fields = asdict(run) | {"checks": [check._asdict() for check in run.checks]}
    del fields["figures"]
    return {"version": NIGHTLY_VERSION} | fields


def run_from_json(data: bytes, path: str) -> Run:
    try:
        fields = json.loads(data)
        if fields.pop("version") <= NIGHTLY_VERSION:
            return _RUN.validate_python(fields)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError("this run is damaged; remove its folder", path) from None
    raise InputError("a later coref-beam wrote this run; upgrade to read it", path)


def scores_table(run: Run) -> pa.Table:
    about = {"run": run.id, "started": datetime.fromisoformat(run.started), "status": run.status}
    return pa.Table.from_pylist([about | f._asdict() for f in run.figures], NIGHTLY_SCORES)


def figures_in(scores: pa.Table) -> list[Figure]:
    return [Figure(**row) for row in scores.select(Figure._fields).to_pylist()]
