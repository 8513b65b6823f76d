"""GAP's passages, each with a pronoun and two names, as rows that `coref` reads."""

import csv
from pathlib import Path


def passages_in(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def span_of(passage: dict[str, str], column: str) -> tuple[int, int]:
    start = int(passage[f"{column}-offset"])
    return start, start + len(passage[column])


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
