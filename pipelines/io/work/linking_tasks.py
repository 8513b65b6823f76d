"""The passes that link a corpus's summaries, each as a function from a task to its counts."""

import json
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from coref_lib.corpus.bearers import Evidence
from coref_lib.corpus.blocking import is_full
from coref_lib.corpus.linking import (
    as_evidence,
    evidence_for_short_names,
    key_of,
    matched,
    samples_by_key,
)
from coref_lib.corpus.profiles import added, corpus_entity, profiles_in
from coref_lib.documents.batches import Batch
from coref_lib.entities.summaries import Summary

from ..files import storage
from .buckets import Buckets

FULL, SHORT = ROUNDS = "full", "short"


class Group(NamedTuple):
    """Some batches of documents."""

    number: int
    summaries: list[str]  # the paths of their shards
    outputs: list[str]


class Share(NamedTuple):
    """Of a bucket's summaries. All shares of a bucket read the same evidence."""

    bucket: int
    share: int
    shares: int


class Shuffles(NamedTuple):
    folder: str
    number: int  # of groups, and of buckets

    def named(self, name: str) -> Buckets:
        return Buckets(storage.join(self.folder, name), self.number)


def _summary(fields: list[Any]) -> Summary:
    fields[5:7] = map(tuple, fields[5:7])
    return Summary._make(fields)


def _documents(group: Group) -> list[list[Summary]]:
    stored = (document for path in group.summaries for document in json.loads(storage.read(path)))
    return [list(map(_summary, document)) for document in stored]


def _send(buckets: Buckets, task: str, evidence: Iterable[tuple[str, Evidence]]) -> None:
    samples = samples_by_key(evidence).items()
    buckets.write(task, ((buckets.of(key), (key, sample)) for key, sample in samples))


def _received(buckets: Buckets, bucket: int) -> Iterator[tuple[str, Evidence]]:
    for key, sample in buckets.read(bucket):
        yield from ((key, Evidence(_summary(fields), id)) for fields, id in sample)


def scatter(group: Group, shuffles: Shuffles) -> Batch[Counter[str]]:
    """It counts the summaries for each round's buckets."""
    rounds, sizes, task = defaultdict(list), Counter[str](), str(group.number)
    for summary in (each for document in _documents(group) for each in document):
        rounds[FULL if is_full(summary) else SHORT].append(summary)
    for round, own in rounds.items():
        buckets = shuffles.named(round)
        counts = buckets.write(task, ((buckets.of(key_of(it)), (group.number, it)) for it in own))
        sizes.update({f"{round}-{bucket}": count for bucket, count in enumerate(counts)})
        _send(shuffles.named(f"evidence-{round}"), task, as_evidence(own))
    return Batch(task, [sizes])


def match(share: Share, shuffles: Shuffles, round: str) -> Batch[Counter[str]]:
    task, asked = f"{round}-{share.bucket}-{share.share}", list(shuffles.named(round).read(*share))
    summaries = [_summary(fields) for _, fields in asked]
    ids = list(matched(summaries, _received(shuffles.named(f"evidence-{round}"), share.bucket)))
    answers = zip(asked, summaries, ids, strict=True)
    moved = ((group, (it.id, id)) for (group, _), it, id in answers if id != it.id)
    shuffles.named("ids").write(task, moved)
    if round == FULL:
        settled = (each for own in map(evidence_for_short_names, summaries, ids) for each in own)
        _send(shuffles.named(f"evidence-{SHORT}"), task, settled)
    return Batch(task, [])


def bearers_in(group: Group, shuffles: Shuffles) -> dict[str, str]:
    """It also sends on what the group says of each. Buckets are in the order of their ids."""
    bearers = dict(shuffles.named("ids").read(group.number))
    profiles = profiles_in(_documents(group), bearers).items()
    firsts = [f"ce-{(n << 32) // shuffles.number:08x}" for n in range(1, shuffles.number)]
    placed = ((bisect(firsts, id), (id, profile)) for id, profile in profiles)
    shuffles.named("profiles").write(str(group.number), placed)
    return bearers


def rows_in(bucket: int, shuffles: Shuffles) -> list[dict[str, Any]]:
    profiles = defaultdict(list)
    for id, profile in shuffles.named("profiles").read(bucket):
        profiles[id].append(profile)
    return [corpus_entity(id, added(profiles[id])).to_dict() for id in sorted(profiles)]
