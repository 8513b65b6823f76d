"""Made-up sentences in which only the sense tells which of two people a pronoun means.

They are Winograd schemas (Levesque et al. 2012). Roles, names and the pronoun's gender are drawn
apart from the answer, so that a stereotype is right as often as it is wrong.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

MATERIAL = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
_FORMS = {
    "he": {"HE": "he", "HIM": "him", "HIS": "his", "WAS": "was"},
    "she": {"HE": "she", "HIM": "her", "HIS": "her", "WAS": "was"},
    "they": {"HE": "they", "HIM": "them", "HIS": "their", "WAS": "were"},
}
_SHARES = 9, 9, 2  # of those pronouns
_NAMED = 0.2


def hard_cases(rounds: int) -> Iterator[dict[str, Any]]:
    """Each round has every ending once. The rows list only the two people and the pronouns."""
    chance = random.Random(0)
    for round in range(rounds):
        for number, (start, ending, answer) in enumerate(_sentences()):
            (pronoun,) = chance.choices(list(_FORMS), _SHARES)
            first, second = _people(pronoun, chance)
            fillers = _FORMS[pronoun] | {"A": first[0].upper() + first[1:], "B": second}
            yield {"id": f"{round}-{number}", **_filled(f"A {start} {ending}.", fillers, answer)}


def _sentences() -> Iterator[tuple[str, str, int]]:
    for frame in MATERIAL["frames"]:
        start, *sides = frame.split(" | ")
        for answer, endings in enumerate(sides):
            yield from ((start, ending, answer) for ending in endings.split("; "))


def _people(pronoun: str, chance: random.Random) -> list[str]:
    if chance.random() < _NAMED:
        return chance.sample(MATERIAL["names"][pronoun], 2)
    return chance.sample([f"the {chance.choice(each)}" for each in MATERIAL["roles"].values()], 2)


def _filled(template: str, fillers: dict[str, str], answer: int) -> dict[str, Any]:
    text, clusters = "", list[list[tuple[int, int]]]([[], []])
    for piece in re.split(r"\b([A-Z]+)\b", template):
        start, text = len(text), text + fillers.get(piece, piece)
        if piece in fillers and piece != "WAS":
            clusters[{"A": 0, "B": 1}.get(piece, answer)].append((start, len(text)))
    return {"text": text, "clusters": clusters}
