"""The approaches to coreference resolution (chapter 6), by name."""

from collections.abc import Callable

from coref_lib.approaches.approach import Approach
from coref_lib.approaches.ranking import Ranking
from coref_lib.errors import InputError, quoted
from schemas.settings import ModelSettings

APPROACHES: dict[str, Callable[[ModelSettings], Approach]] = {"ranking-latent": Ranking}


def approach_for(settings: ModelSettings) -> Approach:
    if settings.approach not in APPROACHES:
        known = ", ".join(APPROACHES)
        raise InputError(f"there is no approach {quoted(settings.approach)}; choose from {known}")
    return APPROACHES[settings.approach](settings)
