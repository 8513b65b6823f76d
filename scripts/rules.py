"""Fit how often keys agree with each rule of entity consolidation, on the train parts.

    python -m scripts.rules CORPORA

This rewrites coref_lib/documents/rules.json in about two minutes. Run it after
scripts/quotations.py, and before a model's calibration is fitted.
"""

import gzip
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np

from coref_lib import Resolver
from coref_lib.documents.rules import CHANCES, Rule
from coref_lib.entities.entities import Entities
from scripts.corpora import FOLDER

# Their keys have every mention of a person, so a link that they lack is wrong.
KEYS = "domains/gum/train.jsonl.gz", "domains/fiction/train.jsonl.gz"
TRANSCRIPTS = "ontogum/train-transcripts.jsonl"


def outcomes(entities: Entities, key: list[list[list[int]]]) -> Iterator[tuple[int, float, bool]]:
    """Each ruled mention's rule and factor, and whether it is in its representative's chain."""
    scored, members = entities.coreference.antecedent_scores, entities.members
    if not (scored and scored.rulings and key):
        return
    starts, ends, chains = np.array([(*it, n) for n, chain in enumerate(key) for it in chain]).T

    def chain_of(member: int) -> int:
        start, end, _ = entities.offsets.slice(*members.name_of(member)[:2])
        shared = np.minimum(ends, end) - np.maximum(starts, start)
        shares = shared / (np.maximum(ends, end) - np.minimum(starts, start))
        return chains[shares.argmax()] if shares.max() > 0 else -1 - member

    ruled = dict(
        zip(scored.rulings.mentions, zip(*scored.rulings.grounds, strict=True), strict=True)
    )
    for member, row in enumerate(scored.rows):
        chief = entities.namings[members.entities[member]].representative
        if row in ruled and member != chief:
            yield *ruled[row], chain_of(member) == chain_of(chief)


@click.command()
@click.argument("corpora", type=FOLDER)
def main(corpora: Path) -> None:
    lines = [
        line
        for name in KEYS
        for line in gzip.decompress((corpora / name).read_bytes()).splitlines()
    ]
    keys = list(map(json.loads, [*lines, *(corpora / TRANSCRIPTS).read_bytes().splitlines()]))
    right, claimed = Counter[int](), Counter[int]()
    for model in ("fast", "balanced"):
        results = Resolver.load(model).resolve_many(key["text"] for key in keys)
        for key, result in zip(keys, results, strict=True):
            for rule, factor, is_right in outcomes(result._parts.entities, key["clusters"]):
                right[rule] += is_right
                claimed[rule] += factor
    fitted = {
        Rule(rule).name.lower(): round(float(right[rule] / claimed[rule]), 2)
        for rule in sorted(right)
    }
    print(fitted, {Rule(rule).name.lower(): round(claimed[rule]) for rule in sorted(right)})
    CHANCES.write_text(json.dumps(fitted, indent=1) + "\n")


if __name__ == "__main__":
    main()
