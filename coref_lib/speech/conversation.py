"""A conversation as a chain of states, each a speaker and a hearer, summed by forward-backward.

A move says where the new speaker and the new hearer were: speaking, hearing or neither.
"""

import numpy as np

from coref_lib.runtime.arrays import Floats, Integers
from coref_lib.runtime.kernels import kernel, kernel_inner

MOVES, SPEAKS_AGAIN = 9, 3  # the first three keep the speaker
_NEGLIGIBLE = 1e-5


@kernel_inner
def _note_roles(
    before: Integers, speaker: int, hearer: int, now: Integers, roles: Integers
) -> None:
    """What each of the candidates `now` was: 0 the speaker, 1 the hearer, or 2 neither."""
    for slot, person in enumerate(now):
        roles[slot] = 0 if person == before[speaker] else 1 if person == before[hearer] else 2


@kernel
def chances_of(people: Integers, states: Floats, moves: Floats) -> tuple[Floats, Floats]:
    """Of each speech's states, and of the moves that lead to it.

    `people` are its candidates' entities. `states` and `moves` are odds, 0 for the impossible.
    """
    count, size = people.shape
    forward, backward = np.zeros(states.shape), np.ones(states.shape)
    made, totals, roles = np.zeros(moves.shape), np.zeros(count), np.zeros(size, np.int64)
    for at in range(count):
        for s, h in np.ndindex(size, size):
            if at == 0:
                forward[at, s, h] = 1
            elif forward[at - 1, s, h] > _NEGLIGIBLE:
                _note_roles(people[at - 1], s, h, people[at], roles)
                for s2, h2 in np.ndindex(size, size):
                    move = 3 * roles[s2] + roles[h2]
                    forward[at, s2, h2] += forward[at - 1, s, h] * moves[at, move]
        for s, h in np.ndindex(size, size):
            totals[at] += forward[at, s, h] * states[at, s, h]
        for s, h in np.ndindex(size, size):
            forward[at, s, h] *= states[at, s, h] / totals[at]
    for at in range(count - 1, 0, -1):
        for s, h in np.ndindex(size, size):
            backward[at - 1, s, h] = 0
            if forward[at - 1, s, h] > _NEGLIGIBLE:
                _note_roles(people[at - 1], s, h, people[at], roles)
                for s2, h2 in np.ndindex(size, size):
                    move = 3 * roles[s2] + roles[h2]
                    odds = moves[at, move] * states[at, s2, h2] * backward[at, s2, h2] / totals[at]
                    backward[at - 1, s, h] += odds
                    made[at, move] += forward[at - 1, s, h] * odds
    return forward * backward, made
