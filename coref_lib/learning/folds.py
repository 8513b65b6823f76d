"""Parts of a corpus that are held out in turn."""

from typing import NamedTuple

import xxhash


class Fold(NamedTuple):
    number: int
    among: int

    def holds(self, document_id: str) -> bool:
        """One text in several formats is held out in all, though CoNLL adds a genre and a part."""
        name = document_id.rpartition("/")[2].removesuffix("_0")
        return xxhash.xxh3_64_intdigest(name.encode()) % self.among == self.number
