"""Which of the decoded arcs make the entities (§6.2.1.1)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from coref_lib.approaches.approach import Arcs
from coref_lib.features.entity_features import attach, new_forest
from coref_lib.features.layout import DUMMY
from coref_lib.runtime import plugins
from coref_lib.runtime.arrays import Integers
from coref_lib.runtime.kernels import kernel


def _one_for_each_anaphor(arcs: Arcs, merit: NDArray) -> Arcs:
    order = np.lexsort((-arcs.antecedents, -merit, arcs.anaphors))
    kept = order[np.unique(arcs.anaphors[order], return_index=True)[1]]
    return Arcs(arcs.anaphors[kept], arcs.antecedents[kept], arcs.scores[kept])


CLUSTERERS: dict[str, Callable[[Arcs], Arcs]] = {
    "aggressive-merge": lambda arcs: arcs,
    "closest-first": lambda arcs: _one_for_each_anaphor(arcs, arcs.antecedents),
    "best-first": lambda arcs: _one_for_each_anaphor(arcs, arcs.scores),
}


def cluster(arcs: Arcs, name: str | None) -> Arcs:
    if name is None:
        return arcs
    return plugins.call(name, arcs) if plugins.is_plugin(name) else CLUSTERERS[name](arcs)


@kernel
def closure(anaphors: Integers, antecedents: Integers, count: int) -> Integers:
    """For each mention, the first of all that the arcs connect it with."""
    forest = new_forest(count)
    for arc in range(len(anaphors)):
        if antecedents[arc] != DUMMY:
            attach(forest, anaphors[arc], antecedents[arc])
    return forest.entity
