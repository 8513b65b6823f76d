"""The two rounds that give each summary its bearer's id. Any way of grouping by key can run them.

In a round, a sample of a key's evidence shows its bearers, and each summary then picks one alone.
Full names go first. Then they are the evidence for names of one word, so no join needs a chain.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from coref_lib.corpus.bearers import Bearers, Evidence
from coref_lib.corpus.blocking import is_full, short_keys, spelt
from coref_lib.entities.summaries import Summary

SAMPLE = 100  # summaries for each key, which bounds the work of the commonest name


def key_of(summary: Summary) -> str:
    return spelt(summary).key


def sampled(evidence: Iterable[Evidence]) -> list[Evidence]:
    """Ids are hashes, so the least are a fair sample. That of samples is that of the whole."""
    return sorted(evidence)[:SAMPLE]


def evidence_for_short_names(summary: Summary, id: str) -> Iterator[tuple[str, Evidence]]:
    """Of a full name whose bearer is known."""
    keys = short_keys(summary) if summary.is_counted else ()
    return ((key, Evidence(summary, id)) for key in keys)


def samples_by_key(evidence: Iterable[tuple[str, Evidence]]) -> dict[str, list[Evidence]]:
    found = defaultdict[str, list[Evidence]](list)
    for key, item in evidence:
        found[key].append(item)
        if len(found[key]) >= 4 * SAMPLE:
            found[key] = sampled(found[key])
    return {key: sampled(items) if items[1:] else items for key, items in found.items()}


def matched(
    summaries: Iterable[Summary], evidence: Iterable[tuple[str, Evidence]]
) -> Iterator[str]:
    """One round: the id of each summary's bearer. The evidence has theirs too."""
    samples, bearers = samples_by_key(evidence), dict[str, Bearers]()
    for summary in summaries:
        if summary.known or len(samples[key := key_of(summary)]) == 1:
            yield summary.known or summary.id
            continue
        if key not in bearers:
            bearers[key] = Bearers(samples[key])
        yield bearers[key].id_of(summary)


def as_evidence(summaries: Iterable[Summary]) -> Iterator[tuple[str, Evidence]]:
    open_ones = (it for it in summaries if it.is_counted and not it.known)
    return ((key_of(summary), Evidence(summary, "")) for summary in open_ones)


def linked(summaries: Iterable[Summary]) -> dict[str, str]:
    """In memory: from each summary's id to its bearer's."""
    full, short = list[Summary](), list[Summary]()
    for summary in summaries:
        (full if is_full(summary) else short).append(summary)
    ids = dict(zip((it.id for it in full), matched(full, as_evidence(full)), strict=True))
    settled = [each for it in full for each in evidence_for_short_names(it, ids[it.id])]
    found = matched(short, [*as_evidence(short), *settled])
    return ids | dict(zip((it.id for it in short), found, strict=True))
