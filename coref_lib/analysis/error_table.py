"""Errors as Arrow records."""

import pyarrow as pa

from coref_lib.analysis.findings import Error
from coref_schemas.records import ERRORS


def errors_table(errors: list[Error]) -> pa.Table:
    if not errors:
        return ERRORS.empty_table()
    return pa.Table.from_arrays(list(zip(*errors, strict=True)), schema=ERRORS)
