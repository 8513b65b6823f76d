"""Measuring how well a novel's listed characters are kept together and apart."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml

CASTS = yaml.safe_load(Path(__file__).with_name("casts.yaml").read_text(encoding="utf-8"))


class Kept(NamedTuple):
    names: int
    in_their_entity: int
    sharing: int  # characters whose entity is also an earlier one's


def kept(cast, text, entities):
    """A name falls in the entity of the smallest mention around its end, and a character's entity
    is that in which most of their names fall. `entities` are lists of bounds."""
    entity_at = np.full(len(text), -1)
    mentions = ((*bounds, n) for n, entity in enumerate(entities) for bounds in entity)
    for start, end, number in sorted(mentions, key=lambda each: each[0] - each[1]):
        entity_at[start:end] = number
    character_of = {name: number for number, names in enumerate(cast) for name in names}
    spellings = (
        r"\s+".join(map(re.escape, n.split())) for n in sorted(character_of, key=len)[::-1]
    )
    found = [Counter() for _ in cast]
    for name in re.finditer(rf"\b(?:{'|'.join(spellings)})\b", text):
        found[character_of[" ".join(name[0].split())]][entity_at[name.end() - 1]] += 1
    own = [max((e for e in counts if e >= 0), key=counts.get) for counts in found]
    together = sum(counts[entity] for counts, entity in zip(found, own, strict=True))
    return Kept(sum(counts.total() for counts in found), together, len(own) - len({*own}))
