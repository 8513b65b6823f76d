"""`predict --corpus-entities`: from the summaries that resolving left, to ids in every shard."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from math import ceil, sqrt
from typing import Any

from coref_lib.documents.batches import Batch, Step

from ..flows import Flow
from ..io.files import storage
from ..io.outputs.corpus_ids import put_ids
from ..io.outputs.row_files import RowFile
from ..io.work import linking_tasks
from ..io.work.linking_tasks import ROUNDS, Group, Share, Shuffles
from ..runners.runner import Runner

# Each task reads a part of each other's file. So their number is the root of the number of parts.
_PART = 100_000  # bytes
_LIGHTER = 8  # a byte of summaries counts for this many times less work than one to resolve
_AFTER_THE_BATCH = re.compile(r"(-\d+\.jsonl|\.parquet)$")


def link_corpus(
    runner: Runner, summaries: str, outputs: Sequence[str], table: RowFile, rows: str
) -> None:
    """`summaries`, `outputs` and `rows` are folders of shards."""
    size = sum(file.size for file in storage.files_at(summaries))
    groups = _groups(storage.whole_files_in(summaries), outputs, ceil(sqrt(size / _PART)))
    shuffles = Shuffles(runner.scratch("linking"), len(groups))

    def run(tasks: Sequence[Any], step: Step) -> Counter[str]:
        ledger = runner.ledger("Linking", 0, is_strict=True)
        return runner.run(Flow(tasks, [step], ledger, size // _LIGHTER, Counter[str], Counter))

    sizes = run(groups, Step("ScatterSummaries", linking_tasks.scatter, shuffles))
    for round in ROUNDS:
        shares = _shares([sizes[f"{round}-{bucket}"] for bucket in range(len(groups))])
        run(shares, Step(f"Match{round.title()}Names", linking_tasks.match, shuffles, round))
    run(groups, Step("ReturnIds", _return_ids, shuffles))
    storage.remove(rows)
    run([*range(len(groups))], Step("WriteEntities", _write_rows, shuffles, table, rows))
    storage.remove(shuffles.folder)


def _groups(summaries: list[str], outputs: Sequence[str], wanted: int) -> list[Group]:
    of_batch, count = defaultdict(list), min(wanted, len(summaries))
    for shard in (path for folder in outputs for path in storage.whole_files_in(folder)):
        of_batch[_AFTER_THE_BATCH.sub("", os.path.basename(shard))].append(shard)
    dealt = (summaries[number::count] for number in range(count))
    return [
        Group(number, own, [shard for path in own for shard in of_batch[os.path.basename(path)]])
        for number, own in enumerate(dealt)
    ]


def _shares(sizes: list[int]) -> list[Share]:
    """A bucket with a very common name is shared out."""
    most = max(1.5 * sum(sizes) / max(len(sizes), 1), 1)
    counts = [ceil(size / most) for size in sizes]
    return [Share(bucket, n, count) for bucket, count in enumerate(counts) for n in range(count)]


def _return_ids(group: Group, shuffles: Shuffles) -> Batch[Counter[str]]:
    bearers = linking_tasks.bearers_in(group, shuffles)
    for shard in group.outputs if bearers else ():
        put_ids(shard, bearers)
    return Batch(str(group.number), [])


def _write_rows(bucket: int, shuffles: Shuffles, table: RowFile, to: str) -> Batch[Counter[str]]:
    table.write_shard(linking_tasks.rows_in(bucket, shuffles), storage.join(to, f"{bucket:06d}"))
    return Batch(str(bucket), [])
