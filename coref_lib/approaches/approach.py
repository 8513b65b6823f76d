"""What the learner and the resolver ask of an approach (§6.1), and what any model gives."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, NamedTuple

import numpy as np

from coref_lib.documents.antecedent_scores import TopCandidates
from coref_lib.features.candidates import Candidates, score_top_candidates
from coref_lib.features.layout import Features
from coref_lib.features.weights import Learner
from coref_lib.runtime.arrays import Floats, Integers, Mask, Weights
from coref_lib.runtime.errors import InputError
from coref_schemas.model_settings import ModelSettings, Parts

FALSE_NEW, WRONG_LINK, FALSE_ANAPHOR = range(3)

# Shuffling runs of anaphors learns as well as shuffling single ones, and is kinder to the cache.
RUN_LENGTH = 8

Minibatch = Callable[[Learner], None]


class Example(NamedTuple):
    """A training document."""

    features: Features
    candidates: Candidates
    entities: Integers  # per mention, its gold chain or -1
    costs: Floats  # per mention, the cost of FALSE_NEW, WRONG_LINK and FALSE_ANAPHOR
    spans: Integers = np.zeros((0, 2), np.int64)  # per mention, its gold start and end, or -1


class Arcs(NamedTuple):
    """A decoded structure, as parallel arrays."""

    anaphors: Integers
    antecedents: Integers
    scores: Floats

    @classmethod
    def of(cls, arcs: list[tuple[int, int, float]] | Floats) -> "Arcs":
        anaphors, antecedents, scores = np.array(arcs, np.float64).reshape(-1, 3).T
        return cls(anaphors.astype(np.int64), antecedents.astype(np.int64), scores)


class Approach:
    # The parts that this approach has, with their defaults.
    defaults: ClassVar[dict[str, Any]] = {}
    default_cost = 200.0, 100.0  # of a false new and of a wrong link
    mentions_per_shard = 30_000

    def __init__(self, settings: ModelSettings, **preset: Any) -> None:
        self.settings = settings
        cost = preset.pop("cost", self.default_cost)
        # An approach's own costs make up for the size of the perceptron's steps; AdaGrad's adapt.
        self.default_cost = Approach.default_cost if settings.uses_adagrad else cost
        given = settings.parts.model_dump(exclude_none=True)
        known = {"clusterer": None} | self.defaults | preset
        for name in given.keys() - known.keys():
            self.refuse(f"it has no part {name!r}; its parts are {', '.join(known)}")
        self.parts = Parts(**known | given)

    def refuse(self, reason: str) -> None:
        raise InputError(
            f"the approach {self.settings.approach!r} cannot be used with these parts: {reason}"
        )

    @property
    def costs(self) -> list[float]:
        """Of FALSE_NEW, WRONG_LINK and FALSE_ANAPHOR."""
        given, (false_new, wrong_link) = self.settings.cost, self.default_cost
        false_new = false_new if given.false_new is None else given.false_new
        wrong_link = wrong_link if given.wrong_link is None else given.wrong_link
        return [
            false_new,
            wrong_link,
            wrong_link if given.false_anaphor is None else given.false_anaphor,
        ]

    @property
    def per_document(self) -> bool:
        """Whether a substructure is a whole document, so that `learn` must get all of it."""
        return self.parts.update == "document"

    def _share_steps(self, by_default: bool) -> bool:
        """Whether an anaphor's arcs share one step. If so, a graph has costs to suit."""
        is_shared = self.parts.step == "shared" if self.parts.step else by_default
        if is_shared and not self.settings.uses_adagrad:
            self.default_cost = 700.0, 250.0
        return is_shared

    def minibatches(self, example: Example) -> list[Minibatch]:
        """The pieces of a pass over one document, which the learner shuffles with all others."""
        count = len(example.entities)
        length = max(count, 1) if self.per_document else RUN_LENGTH
        starts = range(0, count, length)
        return [partial(self.learn, example, s, min(s + length, count)) for s in starts]

    def learn(self, example: Example, start: int, end: int, learner: Learner) -> None:
        """Learn from these anaphors, and advance the clock by one for each substructure."""
        raise NotImplementedError

    def decode(self, features: Features, candidates: Candidates, weights: Weights) -> Arcs:
        """The predicted arcs, which the clusterer then turns into entities."""
        raise NotImplementedError

    def _decode_keeping_top(
        self, features: Features, candidates: Candidates, weights: Weights, top: TopCandidates
    ) -> Arcs:
        """An approach that scores every arc anyway can save the second pass."""
        score_top_candidates(features, candidates, weights, top)
        return self.decode(features, candidates, weights)


class LinkedMentions(NamedTuple):
    """A model's mentions in one document, numbered in text order, and its arcs between them."""

    heads: Integers  # for each mention, the offset of its head word
    # For each mention, its start and end. Choosing them takes time, so they need be exact only for
    # the mentions that are asked for.
    spans: Callable[[Mask], Integers]
    singletons: Mask  # the mentions to keep even if no arc joins them to another
    arcs: Arcs
    compared: int  # how many arcs it scored
    top: TopCandidates | None = None  # a model with a calibration must give them
    types: Floats | None = None  # for each mention, the probability of each of `TYPES`
    parts_of_speech: Integers | None = None  # of each word, where later steps get no parse
