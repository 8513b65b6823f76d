"""Our own parser, as a `Parser`."""

import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from coref_lib.documents.document import BUILTIN, Document
from coref_lib.syntax.builtin.parser_file import TrainedParser, checksum_of
from coref_lib.syntax.builtin.parsing import parse


class BuiltinParser:
    def __init__(self, path: str, read: Callable[[str], bytes] | None = None) -> None:
        self._path, self._read = path, read or (lambda path: Path(path).read_bytes())
        self._trained: TrainedParser | None = None
        self._lock = threading.Lock()

    @cached_property
    def name(self) -> str:
        return f"{BUILTIN} {checksum_of(self._read(self._path), self._path)}"

    def load(self) -> None:
        with self._lock:
            if self._trained is None:
                self._trained = TrainedParser.from_bytes(self._read(self._path), self._path)

    def parse(self, documents: Sequence[Document]) -> list[Document]:
        assert self._trained is not None
        return [parse(document, self._trained, self.name) for document in documents]
