"""The arrays that the kernels read for one document."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coref_lib.mentions.attributes import FINE_TYPES
from coref_lib.mentions.boundaries import BOUNDARY
from coref_lib.runtime.arrays import Floats, Integers, dtype_of
from coref_schemas import records

ROW, MENTION_FEATURES = dtype_of(records.MENTION_ROW), dtype_of(records.MENTION_FEATURES)
TYPES = len(FINE_TYPES)
FIRST_PRONOUN = FINE_TYPES.index("i")
DUMMY = -1  # the antecedent of a mention that starts an entity

# Two names can be aliases only within one class.
NO_ALIAS, PERSON, ORGANISATION, PLACE, UNTYPED = range(5)

# A row's `agreement` has a group of bits for each of gender, number and semantic class. A known
# value sets one bit of its group, and an unknown one sets all.
AGREEMENT_GROUPS = (0b1111, 0b11_0000, 0b111_00_0000)


class Tables(NamedTuple):
    """A user's pairwise features. The value of feature f for anaphor j and antecedent i is
    `cells[places[j, f, 0] + places[i, f, 1]]`."""

    places: Integers
    cells: Floats
    is_numeric: NDArray[np.bool_]


NO_TABLES = Tables(np.zeros((0, 0, 2), np.int64), np.zeros(0), np.zeros(0, np.bool_))


class Extension(NamedTuple):
    """What the extended feature set adds; see extended.py."""

    attributes: NDArray[Any]
    boundaries: NDArray[Any]
    values: NDArray[np.uint32]  # per mention, its part of each template in either role
    masks: Integers
    rates: NDArray[np.float32]
    shared: int


NO_EXTENSION = Extension(
    *(np.zeros(0, MENTION_FEATURES), np.zeros(0, BOUNDARY), np.zeros((0, 0), np.uint32)),
    *(np.zeros(0, np.int64), np.zeros(0, np.float32), 0),
)


class Likeness(NamedTuple):
    """For each mention feature, groups of the mentions that have one value and one type."""

    groups: NDArray[np.uint32]  # of each mention; they are numbered in text order
    firsts: NDArray[np.uint32]  # of each group, and after the last, the number of mentions


NO_LIKENESS = Likeness(np.zeros((0, 0), np.uint32), np.zeros((0, 0), np.uint32))


class Features(NamedTuple):
    rows: NDArray[Any]  # a ROW per mention
    values: NDArray[np.uint32]  # per mention, the hashed value of each mention feature
    words: NDArray[np.int32]  # per word, a number for its lower-case form
    can_modify: NDArray[np.bool_]  # per word; false for determiners, prepositions and 's
    tables: Tables = NO_TABLES
    extension: Extension = NO_EXTENSION
    relations: bool = True  # whether an arc has the yes/no pairwise features
    likeness: Likeness = NO_LIKENESS


NO_FEATURES = Features(
    np.zeros(0, ROW), np.zeros((0, 0), np.uint32), np.zeros(0, np.int32), np.zeros(0, np.bool_)
)
