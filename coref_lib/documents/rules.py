"""The rules that link a mention in place of the model, and how often keys agree with each."""

import json
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from coref_lib.runtime.arrays import Floats, Integers, Mask

CHANCES = Path(__file__).with_name("rules.json")  # from scripts/rules.py


class Rule(IntEnum):
    NONE = 0  # the model decided
    NAME = 1  # a person's, or one that is declared
    NARRATOR = 2
    OWN_I = 3  # in a turn of a transcript, as are the next three
    PLAIN_YOU = 4  # in a short question or thanks, to the one other voice
    OTHER_YOU = 5  # any other that goes to that voice
    THIRD_YOU = 6  # one that the model gives to a third
    SPEAKER = 7  # a quotation's I, or the pronoun in its tag
    HEARER = 8
    LEFT = 9  # where an antecedent, since moved, had put it


@cache
def fitted_chances() -> Floats:
    """By rule."""
    stored = json.loads(CHANCES.read_bytes())
    return np.array([stored.get(rule.name.lower(), np.nan) for rule in Rule])


class Ruled(NamedTuple):
    """With an entry for each mention."""

    rules: Integers
    factors: Floats  # the chance of the speaker or hearer on whom it rests, or 1

    @classmethod
    def by_the_model(cls, count: int) -> "Ruled":
        return cls(np.zeros(count, np.int64), np.ones(count))

    def note(self, mentions: Integers | Mask, rule: Rule, factors: Floats | float = 1) -> None:
        self.rules[mentions], self.factors[mentions] = rule, factors

    def chances(self) -> Floats:
        """NaN where the model decided."""
        return (fitted_chances()[self.rules] * self.factors).clip(0.001, 0.999)
