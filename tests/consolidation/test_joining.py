import numpy as np
import pytest

from coref_lib.consolidation.joining import Known, Voiced, easy_first, join
from coref_lib.mentions.attributes import FINE_TYPES
from coref_lib.mentions.columns import NONE


def joined_to_a_name(**scores):
    """Which pronouns join a person of unknown gender, when each is linked to the name."""
    families = np.array([FINE_TYPES.index(kind) for kind in ("name", *scores)])
    places, strengths = np.arange(len(families)), np.array([0.0, *scores.values()])
    none, no, zeros = np.full(len(places), NONE), places < 0, places * 0
    names = np.where(places == 0, 0, NONE)
    known = Known(
        names.copy(),
        zeros.copy(),
        places == 0,
        *(zeros.copy() for _ in range(5)),
        no.copy(),
        places.copy(),
    )
    anaphors = 1 + easy_first(families[1:], strengths[1:])
    top = zeros[:, None].copy(), strengths[:, None].copy()
    entities = join(known, Voiced(families, none, no, none), names, anaphors, anaphors * 0, *top)
    return [pronoun for pronoun, entity in zip(scores, entities[1:], strict=True) if entity == 0]


@pytest.mark.parametrize(
    ("scores", "kept"),
    [({"he": 1, "she": 5}, "she"), ({"he": 5, "she": 1}, "he"), ({"it": 9, "she": 1}, "she")],
)
def test_of_two_links_that_conflict_the_weaker_or_genderless_gives_way(scores, kept):
    assert joined_to_a_name(**scores) == [kept]
