"""What a model of any kind makes of a document."""

from collections.abc import Callable
from typing import NamedTuple

from coref_lib.approaches.approach import Arcs
from coref_lib.documents.doubts import Rivals
from coref_lib.runtime.arrays import Integers, Mask


class LinkedMentions(NamedTuple):
    """A model's mentions in one document, numbered in text order, and its arcs between them."""

    heads: Integers  # for each mention, the offset of its head word
    # For each mention, its start and end. Choosing them takes time, so they need be exact only for
    # the mentions that are asked for.
    spans: Callable[[Mask], Integers]
    singletons: Mask  # the mentions to keep even if no arc joins them to another
    arcs: Arcs
    compared: int  # how many arcs it scored
    rivals: Rivals | None = None  # a model with a calibration must give them
