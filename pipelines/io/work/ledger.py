"""The account of one pass over the documents: its dead letters, and a receipt for each batch."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby
from typing import Any

from coref_lib.documents.batches import Batch, Rejection, Tally, count_rejections
from coref_lib.runtime.errors import InputError, counted

from ..files import storage
from ..files.decoding import blocks, line_at
from ..files.json_values import LISTS, PASSED_OVER, REJECTED, read_value, write_value
from ..inputs.finding import Inputs
from .progress import Progress, say, warn, warn_of_all

RECEIPTS, _LETTERS = "receipts", "rejected"


@dataclass(frozen=True)
class Ledger:
    """Names follow from the input, so a bundle that is tried again rewrites the same files."""

    folder: str
    failure: str  # where a worker says why it failed the job
    progress: Progress
    max_rejected: float = 0
    is_strict: bool = False  # then the first rejection fails the job at once
    is_resumable: bool = False
    will_be_listed: bool = True  # otherwise no file holds what is left out, so all of it is shown

    def reject(self, name: str, rejections: Sequence[Rejection]) -> None:
        """The name is a batch's, and then perhaps a dot and a stage's."""
        located = []
        for rejection in rejections:
            if (source := rejection.source) and source.offset is not None:
                line = source.line or line_at(rejection.path, source.offset)
                rejection = rejection._replace(line=line)
            located.append(rejection._replace(source=None))
        if located:
            write_value(storage.join(self.folder, _LETTERS, name), located)
            if self.is_strict:
                raise located[0].error()

    def sign_off(self, batch: Batch[Any]) -> Tally:
        if self.is_resumable:
            name = batch.name + ".last" * batch.is_last
            write_value(storage.join(self.folder, RECEIPTS, name), batch.tally)
        return batch.tally

    def forget_receipts(self) -> None:
        storage.remove(storage.join(self.folder, RECEIPTS))

    def _by_split(self, kind: str) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in storage.whole_files_in(storage.join(self.folder, kind)):
            paths[os.path.basename(path).rpartition("-")[0]].append(path)
        return paths

    def resume(self, inputs: Inputs) -> tuple[Inputs, Tally]:
        """The splits that are still to do, and the tally of the others."""
        receipts, letters = self._by_split(RECEIPTS), self._by_split(_LETTERS)
        finished, left = Tally(), []
        for split in inputs.splits:
            paths = receipts[split.name]
            tally = sum((read_value(path, Tally) for path in paths), Tally())
            # Dead letters have a branch of their own, which may have lagged behind the receipts.
            rejected = sum(1 for _ in _read_letters(letters[split.name]))
            is_signed = paths and paths[-1].endswith(f"-{len(paths) - 1:05d}.last")
            if is_signed and tally.counts["read"] == tally.counts["documents"] + rejected:
                finished += tally
                continue
            left.append(split)
            for path in letters[split.name]:
                storage.remove(path)
        if len(left) < len(inputs.splits):
            say(f"Resuming: {len(left):,} of {counted(len(inputs.splits), 'shards')} left to do")
        return replace(inputs, splits=left), finished

    def rejections(self) -> Iterator[Rejection]:
        return _read_letters(storage.whole_files_in(storage.join(self.folder, _LETTERS)))

    def require_few_rejected(self, read: int) -> Tally:
        return count_rejections(self.rejections(), read, self.max_rejected)

    def close(self, tally: Tally, inputs: Inputs) -> Tally:
        """Fail if too much was rejected; otherwise say what was, and add it to the tally."""
        tally += self.require_few_rejected(tally.counts["read"])
        if self.will_be_listed:
            warn_of(tally, tally.counts["read"])
        else:
            warn_of_all(_passed_over(tally))
            warn_of_all(map(str, self.rejections()))
            _warn_of_the_rest(tally, tally.counts["read"])
        if not tally.counts["read"]:
            raise InputError("there are no documents here", str(inputs))
        if tally.passed_over:
            write_value(storage.join(self.folder, PASSED_OVER), list(_passed_over(tally)))
        return tally

    def passed_over(self) -> list[str]:
        path = storage.join(self.folder, PASSED_OVER)
        return read_value(path, list[str]) if storage.is_file(path) else []


def _passed_over(tally: Tally) -> Iterator[str]:
    return (f"passed over {message}" for message in tally.passed_over)


def warn_of(tally: Tally, read: int) -> None:
    warn(_passed_over(tally), listed_in=PASSED_OVER)
    warn(map(str, tally.first_rejected), listed_in=REJECTED)
    _warn_of_the_rest(tally, read)


def _warn_of_the_rest(tally: Tally, read: int) -> None:
    for messages in tally.warnings_by_kind(read):
        warn(messages)


def _read_letters(paths: list[str]) -> Iterator[Rejection]:
    """In the order of the input, with one batch's in memory at a time."""
    for _, of_batch in groupby(paths, lambda path: os.path.basename(path).partition(".")[0]):
        rejections = (r for path in of_batch for r in read_value(path, list[Rejection]))
        yield from sorted(rejections, key=lambda rejection: (rejection.path, rejection.line or 0))


def list_what_is_left_out(ledgers: Sequence[Ledger], folder: str) -> None:
    """Rejected documents and files passed over, in a folder of the job's own."""
    rejections = (r.described() for ledger in ledgers for r in ledger.rejections())
    letters = (json.dumps(rejection.model_dump(exclude_unset=True)) for rejection in rejections)
    _write_list(letters, storage.join(folder, REJECTED))
    files = (message for ledger in ledgers for message in ledger.passed_over())
    _write_list(files, storage.join(folder, PASSED_OVER))


def _write_list(lines: Iterator[str], path: str) -> None:
    if first := next(lines, None):
        with storage.create(path) as file:
            for line in chain([first], lines):
                file.write(f"{line}\n".encode())
    else:
        storage.remove(path)  # of an earlier attempt


def is_our_list(path: str, name: str) -> bool:
    return storage.is_file(path) and bool(re.match(LISTS[name].encode(), next(blocks(path), b"")))
