"""Which of the decoded arcs make the entities (§6.2.1.1)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from coref_lib import plugins
from coref_lib.approaches.approach import Arcs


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
    return plugins.load(name)(arcs) if plugins.is_plugin(name) else CLUSTERERS[name](arcs)
