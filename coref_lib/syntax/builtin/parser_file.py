"""A trained parser as one file: Parquet, with a single row. Loading it runs no code."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import xxhash
from numpy.typing import NDArray

from coref_lib.documents.document import WordAnalysis
from coref_lib.features.weights import MARGIN
from coref_lib.runtime.arrays import Weights
from coref_lib.runtime.stored_files import refusing_damage, require_version
from coref_lib.syntax.builtin.steps import Grammar
from coref_schemas import PARSER_VERSION, VERSION
from coref_schemas.records import PARSER
from coref_schemas.stored import Json

_ENDINGS = 4, 3, 2, 1, 0  # letters, by which an unknown word is taken to be like known ones
# docs/model-card.md describes it, and scripts/build_bundled.py trains it.
BUNDLED_PARSER = Path(__file__).with_name("english.parser")
UNIT = 4.0  # weights are rounded to this, so that each is a byte and most stay in the cache
_A_PARSER = "a parser from `coref train-parser`"
_DESCRIPTION, _CHECKSUM = b"coref_parser", b"coref_parser_checksum"


class Glossary(NamedTuple):
    """Of a stored parser for the universal features.

    Keys are a tag, a space and a word in lower case, or else a tag, a hyphen and an ending.
    """

    entries: dict[str, WordAnalysis]

    def analyses(self, words: list[str], tags: list[str]) -> list[WordAnalysis]:
        return list(map(self._analysis, map(str.lower, words), tags))

    def _analysis(self, word: str, tag: str) -> WordAnalysis:
        if known := self.entries.get(f"{tag} {word}"):
            return known
        alike = filter(None, map(self.entries.get, _endings(tag, word)))
        return next(alike, WordAnalysis("_", "X", "_"))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Glossary":
        return cls({key: WordAnalysis(*map(str, row)) for key, row in json.loads(data).items()})


def _endings(tag: str, word: str) -> list[str]:
    return [f"{tag}-{word[len(word) - size :]}" for size in _ENDINGS if size < len(word)]


def rounded(weights: Weights) -> NDArray[np.int8]:
    return np.clip(np.rint(weights / UNIT), -127, 127).astype(np.int8)


@dataclass(frozen=True)
class TrainedParser:
    templates: dict[str, list[str]]
    weights: NDArray[np.int8]
    training: Json  # the settings and the data, for people
    glossary: Glossary | None = None

    @cached_property
    def grammar(self) -> Grammar:
        return Grammar.of(self.templates)

    def to_bytes(self) -> bytes:
        description = {
            "format_version": PARSER_VERSION,
            "written_by": f"coref-beam {VERSION}",
            "templates": self.templates,
            "training": self.training,
        }
        text, weights = json.dumps(description, sort_keys=True).encode(), self.weights.tobytes()
        metadata = {_DESCRIPTION: text, _CHECKSUM: _checksum(text, weights)}
        table = pa.table([[weights], [b""]], schema=PARSER.with_metadata(metadata))
        sink = pa.BufferOutputStream()
        pq.write_table(
            table, sink, compression="zstd", use_dictionary=False, write_statistics=False
        )
        return sink.getvalue().to_pybytes()

    @classmethod
    def from_bytes(cls, data: bytes, path: str) -> "TrainedParser":
        with refusing_damage(path, _A_PARSER):
            table = pq.ParquetFile(pa.BufferReader(data)).read(use_threads=False)
            text, checksum = (table.schema.metadata[key] for key in (_DESCRIPTION, _CHECKSUM))
            description = json.loads(text)
            require_version(description["format_version"], PARSER_VERSION, "this parser", path)
            weights = table["weights"][0].as_py()
            glossary = table["glossary"][0].as_py() if "glossary" in table.column_names else b""
            # The kernels do not check that a slot is within the weights.
            size = len(weights) - MARGIN
            if checksum != _checksum(text + glossary, weights) or size < 1 or size.bit_count() != 1:
                raise ValueError("wrong checksum or size")
            templates = description["templates"]
            Grammar.of(templates)
            known = Glossary.from_bytes(glossary) if glossary else None
            own = np.frombuffer(weights, np.int8).copy()
            return cls(templates, own, description["training"], known)


def checksum_of(data: bytes, path: str) -> str:
    """Of a parser's file, without loading it."""
    with refusing_damage(path, _A_PARSER):
        return f"{int(pq.read_schema(pa.BufferReader(data)).metadata[_CHECKSUM], 16):016x}"


def _checksum(description: bytes, weights: bytes) -> bytes:
    return xxhash.xxh3_64_hexdigest(description + xxhash.xxh3_64_digest(weights)).encode()
