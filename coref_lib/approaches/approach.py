"""What the learner and the resolver ask of an approach (§6.1)."""

from typing import Any, ClassVar, NamedTuple

import numpy as np

from coref_lib.errors import InputError
from coref_lib.features.candidates import Candidates
from coref_lib.features.layout import Features, Floats, Integers, Weights
from coref_lib.features.slots import Learner
from schemas.settings import ModelSettings, Parts

FALSE_NEW, WRONG_LINK, FALSE_ANAPHOR = range(3)


class Example(NamedTuple):
    """A training document."""

    features: Features
    candidates: Candidates
    entities: Integers  # per mention, its gold chain or -1
    costs: Floats  # per mention, the cost of FALSE_NEW, WRONG_LINK and FALSE_ANAPHOR


class Arcs(NamedTuple):
    """A decoded structure, as parallel arrays."""

    anaphors: Integers
    antecedents: Integers
    scores: Floats

    @classmethod
    def of(cls, arcs: list[tuple[int, int, float]]) -> "Arcs":
        anaphors, antecedents, scores = np.array(arcs, np.float64).reshape(-1, 3).T
        return cls(anaphors.astype(np.int64), antecedents.astype(np.int64), scores)


class Approach:
    # The parts that this approach has, with their defaults.
    defaults: ClassVar[dict[str, Any]] = {}

    def __init__(self, settings: ModelSettings, **preset: Any) -> None:
        self.settings = settings
        given = settings.parts.model_dump(exclude_none=True)
        known = {"clusterer": None} | self.defaults | preset
        for name in given.keys() - known.keys():
            self.refuse(f"it has no part {name!r}; its parts are {', '.join(known)}")
        self.parts = Parts(**known | given)

    def refuse(self, reason: str) -> None:
        raise InputError(f"the approach {self.settings.approach!r} cannot be used so: {reason}")

    @property
    def per_document(self) -> bool:
        """Whether a substructure is a whole document, so that `learn` must get all of it."""
        return self.parts.update == "document"

    def learn(self, example: Example, start: int, end: int, learner: Learner) -> None:
        """Learn from these anaphors, and advance the clock by one for each substructure."""
        raise NotImplementedError

    def decode(self, features: Features, candidates: Candidates, weights: Weights) -> Arcs:
        """The predicted arcs, which the clusterer then turns into entities."""
        raise NotImplementedError
