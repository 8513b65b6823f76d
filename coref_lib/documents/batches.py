"""What every stage takes and gives, and what becomes of a document on which one fails."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar, cast

from coref_lib.documents.document import Record
from coref_lib.documents.rejections import Aside, PassedOver, Rejection, Remark
from coref_lib.documents.tally import Tally, first_messages
from coref_lib.runtime.errors import is_of_the_environment

Item = TypeVar("Item")
Made = TypeVar("Made")


@dataclass(frozen=True)
class Batch(Generic[Item]):
    """Documents that travel together. An item is a `Record`, or has one as its `record`."""

    name: str  # sorts in input order, and names the batch's files
    items: list[Item]
    tally: Tally = field(default_factory=Tally)
    rejections: tuple[Rejection, ...] = ()
    is_last: bool = True  # of its split
    stored_at: str | None = None  # the prepared records that are exactly these documents
    is_strict: bool = False  # then a failure is raised, and nothing is rejected

    def holding(self, items: list[Made]) -> "Batch[Made]":
        return replace(cast(Batch[Made], self), items=items)

    def noting(self, tally: Tally) -> "Batch[Item]":
        return replace(self, tally=self.tally + tally)

    def rejecting(self, failures: list[tuple[Any, Exception]]) -> "Batch[Item]":
        """With a rejection for each of these items. Leaving them out is up to the caller."""
        rejections = []
        for item, error in failures:
            if self.is_strict:
                raise error
            record = item if isinstance(item, Record) else item.record
            rejection = Rejection.of(error, record.source.path)
            rejections.append(rejection._replace(document=record.document.id, source=record.source))
        stored_at = None if rejections else self.stored_at
        return replace(self, rejections=(*self.rejections, *rejections), stored_at=stored_at)

    def map(self, function: Callable[[Item], Made]) -> "Batch[Made]":
        made, failures = [], []
        for item in self.items:
            try:
                made.append(function(item))
            except Exception as error:
                if is_of_the_environment(error):
                    raise
                failures.append((item, error))
        return self.rejecting(failures).holding(made)

    def map_together(self, function: Callable[[list[Item]], list[Made]]) -> "Batch[Made]":
        """All items in one call; only if that fails, one at a time, to find which do."""
        try:
            return self.holding(function(self.items))
        except Exception as error:
            if self.is_strict or is_of_the_environment(error):
                raise
        return self.map(lambda item: function([item])[0])


def batch_of(
    name: str,
    found: list[Item | Aside],
    is_last: bool = True,
    stored_at: str | None = None,
) -> Batch[Item]:
    items = [item for item in found if not isinstance(item, Aside)]
    rejections = tuple(item for item in found if isinstance(item, Rejection))
    passed_over = sorted(item.message for item in found if isinstance(item, PassedOver))
    remarks = first_messages(item.message for item in found if isinstance(item, Remark))
    tally = Tally(Counter(read=len(items) + len(rejections)), remarks, passed_over)
    return Batch(name, items, tally, rejections, is_last, stored_at)
