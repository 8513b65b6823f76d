"""The approaches to coreference resolution (chapter 6), by name."""

from collections.abc import Callable
from functools import lru_cache, partial

from coref_lib.approaches.antecedents import Antecedents
from coref_lib.approaches.approach import Approach
from coref_lib.approaches.incremental import Incremental
from coref_lib.approaches.pair import Pair
from coref_lib.runtime import plugins
from coref_lib.runtime.errors import InputError, quoted
from coref_schemas.model_settings import ModelSettings

_OF_HYPEREDGES = ("cluster-size", "agreement", "pair-aggregates")

APPROACHES: dict[str, Callable[[ModelSettings], Approach]] = {
    "pair": Pair,
    "ranking-closest": partial(Antecedents, gold="closest"),
    "ranking-latent": Antecedents,
    "tree": partial(Antecedents, update="document"),
    "graph": partial(Antecedents, edges="several", gold="all", cost=(700.0, 50.0)),
    "mention-entity": Incremental,
    "easy-first": partial(Incremental, order="easy-first"),
    "entity-entity": partial(Incremental, order="easy-first", scope="entity-entity"),
    "hypergraph": partial(Incremental, edges="hyper", entity_features=_OF_HYPEREDGES),
}


@lru_cache(maxsize=8)
def approach_for(settings: ModelSettings) -> Approach:
    if plugins.is_plugin(settings.approach):
        return plugins.call(settings.approach, settings)
    if settings.approach not in APPROACHES:
        known = ", ".join(APPROACHES)
        raise InputError(f"there is no approach {quoted(settings.approach)}; choose from {known}")
    return APPROACHES[settings.approach](settings)
