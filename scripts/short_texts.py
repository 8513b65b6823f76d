"""Made-up texts of a few sentences, with kinds of link that are rare in the corpora.

Names are drawn or coined afresh for each, so that only the kind can be learned.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

MATERIAL = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
_SLOT = re.compile(r"<([A-Za-z]+)(\d?)(?:\.(\d))?>")
_ASIDES = 0, 0, 1, 1, 2


def short_texts(count: int) -> Iterator[dict[str, Any]]:
    """With all their chains, as OntoNotes would mark them."""
    chance = random.Random(0)
    for number in range(count):
        (kind,) = chance.choices(MATERIAL["kinds"], [*map(_variety, MATERIAL["kinds"])])
        opening, ending = (chance.choice(kind[part]) for part in ("openings", "endings"))
        asides = chance.sample(MATERIAL["asides"].split("; "), chance.choice(_ASIDES))
        if re.match(r"\[1 (It|They)", ending) or "[1 it]." in ending:  # it could mean an aside's
            asides = []
        template = " ".join([opening, *(f"{aside}." for aside in asides), ending])
        yield {"id": f"short-{number}", **_with_chains(_Slots(chance).filled(template))}


def _variety(kind: dict[str, list[str]]) -> int:
    return len(kind["openings"]) + len(kind["endings"])


class _Slots:
    def __init__(self, chance: random.Random) -> None:
        self._chance, self._drawn = chance, dict[tuple[str, str], str]()

    def filled(self, template: str, own: str = "") -> str:
        """What is drawn for the slot `own` shares nothing with the rest of the text."""

        def value(found: re.Match[str]) -> str:
            name, number, part = found.groups()
            return self._value(name, own + number).split(", ")[int(part or 0)]

        return _SLOT.sub(value, template)

    def _value(self, name: str, number: str) -> str:
        if name == "letters":
            return "".join(filter(str.isupper, self._value("body", number)))
        if (name, number) not in self._drawn:
            unused = [
                c for c in MATERIAL["slots"][name].split("; ") if c not in self._drawn.values()
            ]
            self._drawn[name, number] = self.filled(self._chance.choice(unused), name + number)
        return self._drawn[name, number]


def _with_chains(marked: str) -> dict[str, Any]:
    text, chains = "", dict[str, list[tuple[int, int]]]()
    for plain, entity, mention in re.findall(r"([^[]*)(?:\[(\d) ([^]]*)\])?", marked):
        text += plain
        if entity:
            if text[-2:] in ("", ". ", "! "):
                mention = mention[0].upper() + mention[1:]
            chains.setdefault(entity, []).append((len(text), len(text + mention.rstrip(","))))
            text += mention
    return {"text": text, "clusters": list(chains.values())}
