"""What the learner and the resolver ask of an approach (§6.1)."""

from typing import NamedTuple, Protocol

from coref_lib.features.candidates import Candidates
from coref_lib.features.layout import Features, Floats, Integers, Weights
from coref_lib.features.slots import Learner


class Example(NamedTuple):
    """A training document."""

    features: Features
    candidates: Candidates
    entities: Integers  # per mention, its gold chain or -1


class Arcs(NamedTuple):
    """A decoded structure, as parallel arrays."""

    anaphors: Integers
    antecedents: Integers
    scores: Floats


class Approach(Protocol):
    @property
    def per_document(self) -> bool:
        """Whether a substructure is a whole document, so that `learn` must get all of it."""

    def learn(self, example: Example, start: int, end: int, learner: Learner) -> None:
        """Learn from these anaphors, and advance the clock by one for each substructure."""

    def decode(self, features: Features, candidates: Candidates, weights: Weights) -> Arcs:
        """The arcs whose transitive closure gives the entities."""
