"""Where a feature's weights are, with the type conjunctions of §7.4.

A feature is hashed to a slot. Its three conjunctions with the mention types lie at fixed offsets
from that slot, so the four weights of a feature take two or three cache lines and one hash.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coref_lib.features.layout import TYPES
from coref_lib.runtime.arrays import Floats, Integers, Weights
from coref_lib.runtime.kernels import kernel_inner, prefetch

MARGIN = TYPES + 1 + TYPES * (TYPES + 1)
_GRADIENT, _RATE, SQUARES = range(3)
SOFTNESS = 100.0  # under a soft loss, the difference in score that makes the odds e to 1
BIAS = -1  # the last slot, which no feature reaches


class Learner(NamedTuple):
    """Weights in training, and what their average over all steps needs."""

    weights: Weights
    timed_changes: Floats  # each change times the number of steps before it
    clock: Integers  # one element: the steps so far
    # For AdaGrad alone. Per slot: this step's gradient, its rate, and the sum of earlier squares.
    gradients: NDArray[np.float32] = np.zeros((0, 3), np.float32)
    touched: NDArray[np.int32] = np.zeros(0, np.int32)  # how many slots this step has, then they
    step_size: float = 0.0


def weight_count(hash_bits: int) -> int:
    return (1 << hash_bits) + MARGIN


def new_learner(
    weights: Weights, squares: Weights | None = None, step_size: float = 0.0
) -> Learner:
    """A perceptron or, given the squared gradients so far, AdaGrad."""
    learner = Learner(weights, np.zeros(len(weights)), np.zeros(1, np.int64))
    if squares is None:
        return learner
    gradients = np.zeros((len(weights), 3), np.float32)
    gradients[:, SQUARES] = squares
    touched = np.zeros(len(weights) + 1, np.int32)
    return learner._replace(gradients=gradients, touched=touched, step_size=step_size)


@kernel_inner
def key_of(template: int, first: int, second: int) -> int:
    """A feature's hash, from the number of its template and one or two 32-bit values."""
    key = np.uint64(first) << np.uint64(32) | np.uint64(second) & np.uint64(0xFFFFFFFF)
    key = (key + np.uint64(template + 1) * np.uint64(0x9E3779B97F4A7C15)) * np.uint64(
        0xBF58476D1CE4E5B9
    )
    key = (key ^ key >> np.uint64(32)) * np.uint64(0x94D049BB133111EB)
    return np.int64(key >> np.uint64(32))  # type: ignore[return-value]


@kernel_inner
def _slots(size: int, key: int, anaphor_type: int, antecedent_type: int) -> tuple:
    plain = (key & (size - MARGIN - 1)) + TYPES
    with_anaphor = plain + 1 + anaphor_type * (TYPES + 1)
    # Unsigned, so that Numba leaves out its test for a negative index.
    return (
        np.uint64(plain),
        np.uint64(plain - 1 - antecedent_type),
        np.uint64(with_anaphor),
        np.uint64(with_anaphor + 1 + antecedent_type),
    )


@kernel_inner
def weigh(weights: Weights, key: int, anaphor_type: int, antecedent_type: int) -> float:
    """The weight of a feature and of its conjunctions."""
    a, b, c, d = _slots(len(weights), key, anaphor_type, antecedent_type)
    return np.float64((weights[a] + weights[b]) + (weights[c] + weights[d]))


@kernel_inner
def send_for(weights: Weights, key: int, anaphor_type: int, antecedent_type: int) -> None:
    """Start to fetch what `weigh` will read."""
    for slot in _slots(len(weights), key, anaphor_type, antecedent_type):
        prefetch(weights, slot)


@kernel_inner
def move(learner: Learner, slot: int, step: float, rate: float) -> None:
    """The perceptron moves a weight at once. AdaGrad waits for `take_step`."""
    if not len(learner.gradients):
        learner.weights[slot] += step * rate
        learner.timed_changes[slot] += step * rate * learner.clock[0]
        return
    if learner.gradients[slot, _RATE] == 0:
        learner.touched[0] += 1
        learner.touched[learner.touched[0]] = slot
    learner.gradients[slot, _GRADIENT] += step
    learner.gradients[slot, _RATE] = rate


@kernel_inner
def nudge(
    learner: Learner,
    key: int,
    anaphor_type: int,
    antecedent_type: int,
    step: float,
    rate: float = 1.0,
) -> None:
    """Move the weight of a feature and of its conjunctions."""
    for slot in _slots(len(learner.weights), key, anaphor_type, antecedent_type):
        move(learner, slot, step, rate)


@kernel_inner
def take_step(learner: Learner) -> None:
    """Apply AdaGrad's gathered gradient (Duchi, Hazan and Singer 2011)."""
    if not len(learner.gradients):
        return
    gradients = learner.gradients
    for slot in learner.touched[1 : learner.touched[0] + 1]:
        gradient = gradients[slot, _GRADIENT]
        gradients[slot, SQUARES] += gradient * gradient
        rate = learner.step_size * gradients[slot, _RATE] / np.sqrt(1 + gradients[slot, SQUARES])
        learner.weights[slot] += rate * gradient
        learner.timed_changes[slot] += rate * gradient * learner.clock[0]
        gradients[slot, _GRADIENT] = gradients[slot, _RATE] = 0
    learner.touched[0] = 0
