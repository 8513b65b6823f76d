"""A user's pairwise features, as arrays for the fixed kernels."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from coref_lib.documents.document import Document
from coref_lib.features.layout import Tables
from coref_lib.mentions.attributes import ExtractedMention
from coref_lib.runtime import plugins
from coref_lib.runtime.errors import InputError, quoted


class PairTable(NamedTuple):
    """The value for a pair is `table[keys[anaphor], keys[antecedent]]`.

    A table of floats is a numeric feature. One of integers or booleans is categorical.
    """

    keys: Any
    table: Any


def pair_tables(
    names: Sequence[str], document: Document, mentions: list[ExtractedMention]
) -> Tables:
    places = np.zeros((len(mentions), len(names), 2), np.int64)
    cells, numeric = [np.zeros(0)], []
    for number, name in enumerate(names if mentions else ()):
        keys, table = map(np.asarray, plugins.call(name, document, mentions))
        fits = keys.shape == (len(mentions),) and keys.dtype.kind in "biu" and table.ndim == 2
        if not (fits and table.dtype.kind in "biuf" and np.isfinite(table).all()) or not (
            0 <= keys.min() <= keys.max() < min(table.shape)
        ):
            cause = "must give an integer key for each mention and a finite table that they index"
            raise InputError(f"the pair feature {quoted(name)} {cause}")
        keys = keys.astype(np.int64)
        places[:, number, 0] = sum(map(len, cells)) + keys * table.shape[1]
        places[:, number, 1] = keys
        cells.append(table.ravel())
        numeric.append(table.dtype.kind == "f")
    return Tables(places, np.concatenate(cells).astype(np.float64), np.array(numeric, np.bool_))
