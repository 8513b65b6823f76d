"""Measuring results against a key in character offsets, and against cases of allowed rewritings."""

import json
import re
from itertools import pairwise
from pathlib import Path

import numpy as np
from xopen import xopen

OWN_CASES = Path(__file__).with_name("rewriting_cases.jsonl")
THIRD_PERSON = set("he him his she her hers it its they them their theirs".split())
SENTENCE_END = re.compile(r"[.?!]\W*\s|\n")


def rows_of(path):
    with xopen(path, "rb") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def chain_at(key, start, end, least_shared=0):
    """That of the key's mention which shares most of their joint characters with a span."""
    shared, number = max(
        ((min(last, end) - max(first, start)) / (max(last, end) - min(first, start)), number)
        for number, chain in enumerate(key["clusters"])
        for first, last in chain
    )
    return number if shared > least_shared else None


def is_right(key, edit):
    """Its source is in the chain of a pronoun that the key has at its start."""
    chain = chain_at(key, edit.source.start, edit.source.end)
    pronouns = () if chain is None else key["clusters"][chain]
    return any(start == edit.start and end <= edit.end for start, end in pronouns)


def wanting_a_name(key):
    """The starts of unquoted third-person pronouns that bring a named chain into a sentence."""
    text, starts = key["text"], set()
    unquoted = re.sub(r'["“][^"“”\n]*["”]?', lambda quoted: " " * len(quoted[0]), text)
    for chain in map(sorted, key["clusters"]):
        if all(text[start:end].lower() in THIRD_PERSON for start, end in chain):
            continue
        for (_, before), (start, end) in pairwise([(0, 0), *chain]):
            is_first = not before or SENTENCE_END.search(text, before, start)
            if is_first and unquoted[start:end].lower() in THIRD_PERSON:
                starts.add(start)
    return starts


def right_and_covered(keys, edits):
    outcomes, covered = [], []
    for key, own in zip(keys, edits, strict=True):
        outcomes += [is_right(key, edit) for edit in own]
        right = {edit.start for edit in own if is_right(key, edit)}
        covered += [start in right for start in wanting_a_name(key)]
    return 100 * np.mean(outcomes), 100 * np.mean(covered)


def mention_outcomes(key, entities):
    """Confidence and truth for each mention but the representatives, which are right by rule."""
    for entity in entities:
        chain = chain_at(key, entity.representative.start, entity.representative.end)
        for mention in entity.mentions:
            if mention is not entity.representative:
                own = chain_at(key, mention.start, mention.end, least_shared=0.5)
                yield mention.confidence, own is not None and own == chain


def reliability(outcomes):
    """Mean confidence, share right and size, for each of ten equal ranges that has any."""
    confidences, truths = np.array(list(outcomes), float).T
    bins = np.minimum(confidences * 10, 9).astype(int)
    held = (bins == number for number in np.unique(bins))
    return np.array([(confidences[m].mean(), truths[m].mean(), m.sum()) for m in held])


def mean_gaps(bins):
    """Weighted by the bins' sizes, and not."""
    gaps = abs(bins[:, 0] - bins[:, 1])
    return np.average(gaps, weights=bins[:, 2]), gaps.mean()


def is_allowed(case, rewritten):
    parts = re.split(r"\{(.*?\|.*?)\}", case["allowed"])
    choices = (map(re.escape, part.split("|") if n % 2 else [part]) for n, part in enumerate(parts))
    return bool(re.fullmatch("".join(f"(?:{'|'.join(each)})" for each in choices), rewritten))
