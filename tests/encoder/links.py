"""Short cases that say which places of a text are one entity, and which are not."""

import re
from pathlib import Path

BLIND = Path(__file__).with_name("link_cases.jsonl")


def _entity_at(result, words, number):
    """That of the shortest mention around it. A place in no mention is apart from everything."""
    start, end = [*re.finditer(rf"\b{re.escape(words)}\b", result.text)][number].span()
    around = [
        (mention.end - mention.start, position)
        for position, entity in enumerate(result.entities)
        for mention in entity.mentions
        if mention.start <= start and end <= mention.end
    ]
    return min(around)[1] if around else object()


def failing(cases, resolver):
    """The ids of those that it gets wrong."""

    def holds(case, result):
        groups = [(1, g) for g in case["same"]] + [(2, g) for g in case["apart"]]
        return all(len({_entity_at(result, *at) for at in group}) == n for n, group in groups)

    results = resolver.resolve_many(case["text"] for case in cases)
    return [c["id"] for c, result in zip(cases, results, strict=True) if not holds(c, result)]
