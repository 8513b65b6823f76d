"""GAP's passages, each with a pronoun and two names, as rows that `coref` reads."""

import csv
from pathlib import Path

Bounds = tuple[int, int]
# The characters that a mention may have on either side of a name: for 's, and for a title too.
CLOSELY, LOOSELY = 3, 15


def passages_in(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def span_of(passage: dict[str, str], column: str) -> Bounds:
    start = int(passage[f"{column}-offset"])
    return start, start + len(passage[column])


def is_chosen(name: Bounds, pronoun: Bounds, entities: list[list[Bounds]], around: int) -> bool:
    """Whether the pronoun's entity has a mention inside the name, or just around it."""
    mentions = (mention for entity in entities if pronoun in entity for mention in entity)
    return any(
        name[0] - around <= start < name[1] and name[0] < end <= name[1] + around
        for start, end in mentions
    )


def as_row(passage: dict[str, str]) -> dict:
    """A name takes its 's with it, as in OntoNotes."""
    text, clusters = passage["Text"], [[span_of(passage, "Pronoun")]]
    for name in "AB":
        start, end = span_of(passage, name)
        span = start, end + 2 * text.startswith("'s ", end)
        if passage[f"{name}-coref"] == "TRUE":
            clusters[0].append(span)
        else:
            clusters.append([span])
    return {"id": passage["ID"], "text": text, "clusters": clusters}
