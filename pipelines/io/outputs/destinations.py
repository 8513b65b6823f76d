"""All that `coref predict` can write beside the documents, and where its shards wait."""

import sys
from typing import NamedTuple

from coref_lib.runtime.errors import InputError
from coref_schemas.records import ANTECEDENTS, ENTITY_MENTIONS

from ..files import storage
from .folders import check_file
from .shards import format_of, join_shards


class Destinations(NamedTuple):
    out: str | None
    antecedents: str | None = None
    mentions: str | None = None
    show: bool = False

    def check(self, replace_pronouns: bool, overwrite: bool) -> None:
        paths = [storage.absolute(path) for path in self[:3] if path]
        if len(set(paths)) < len(paths):
            raise InputError("--out, --antecedents and --mentions must be different paths")
        if self.mentions and not self.mentions.endswith(".parquet"):
            raise InputError("--mentions writes Parquet; end its name in .parquet", self.mentions)
        if replace_pronouns and (not self.out or format_of(self.out) not in ("jsonl", None)):
            raise InputError("--replace-pronouns needs --out to be a .jsonl file or a folder")
        for path in filter(None, (self.antecedents, self.mentions)):
            check_file(path, overwrite)

    def extras(self, work: str) -> dict[str, str]:
        """For each name in `shards.EXTRAS` that is wanted, the folder for its shards."""
        is_folder = self.out is not None and format_of(self.out) is None
        as_records = (self.antecedents or "").endswith(".parquet")
        kept = {"antecedents": is_folder or as_records, "mentions": is_folder or self.mentions}
        passing = {"links": self.antecedents and not as_records, "tagged": self.show}
        return {name: storage.join(work, "output", name) for name in kept if kept[name]} | {
            name: storage.join(work, name) for name in passing if passing[name]
        }

    def deliver_extras(self, work: str) -> None:
        shards = {name: storage.whole_files_in(at) for name, at in self.extras(work).items()}
        if self.antecedents and "links" in shards:
            join_shards(shards["links"], self.antecedents)
        elif self.antecedents:
            join_shards(shards["antecedents"], self.antecedents, ANTECEDENTS)
        if self.mentions:
            join_shards(shards["mentions"], self.mentions, ENTITY_MENTIONS)
        for shard in shards.get("tagged", ()):
            sys.stdout.buffer.write(storage.read(shard))  # UTF-8, whatever the locale
            sys.stdout.buffer.flush()
