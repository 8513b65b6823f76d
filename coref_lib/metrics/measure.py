"""What `score`, `analyze` and `nightly` each do with the paired documents."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from coref_lib.documents.batches import Batch
from coref_lib.metrics.pairing import Paired

Found = TypeVar("Found")
Total = TypeVar("Total")
Summary = TypeVar("Summary", covariant=True)


class Measure(Protocol[Found, Total, Summary]):
    @property
    def zero(self) -> Callable[[], Total]:
        """Totals add with `+=`."""

    @property
    def summary_type(self) -> type[Summary]: ...

    def load(self) -> Callable[[Paired], Found]:
        """What is done with each document, with any models that it needs."""

    def add_up(self, batch: Batch[Found]) -> Total:
        """A total must stay small, so what grows with the corpus is written to a file."""

    def conclude(self, total: Total) -> Summary:
        """From the total of all batches, on one worker, to what the driver gets."""
