"""The model file: Parquet with a row per non-zero weight, and a description in its metadata."""

import json
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import xxhash

from coref_lib.errors import InputError
from coref_lib.features import classic, templates
from coref_lib.features.layout import Weights
from coref_lib.features.slots import weight_count
from schemas import MODEL_VERSION, VERSION
from schemas.records import WEIGHTS
from schemas.settings import ModelSettings

_SLIGHT = 0.2
_SYNTAX = {
    "constituents": "constituent trees",
    "dependencies": "given dependencies",
    "spacy": "spaCy's parses",
}
_DESCRIPTION, _CHECKSUM = b"coref_model", b"coref_checksum"


def feature_settings(settings: ModelSettings) -> dict[str, Any]:
    """The settings on which mention and feature records depend."""
    rules = "heads first" if settings.is_extended else "thesis"
    return {
        "features": settings.features,
        "version": templates.VERSION if settings.is_extended else classic.VERSION,
        "mention_rules": "gold mentions" if settings.gold_mentions else rules,
        "plugins": [*settings.mention_features, *settings.pair_features],
    }


@dataclass(frozen=True)
class Model:
    settings: ModelSettings
    weights: Weights
    training: dict[str, Any]  # what it was trained on, and how that went
    knows_singletons: bool = True  # false where they are asked of a model trained without them

    @classmethod
    def trained(cls, settings: ModelSettings, weights: Weights) -> "Model":
        """AdaGrad leaves a trace on every rare feature; dropping those costs no accuracy."""
        if settings.uses_adagrad:
            weights = np.where(np.abs(weights) < _SLIGHT * settings.step_size, 0, weights)
        return cls(settings, weights, {})

    def used_with(self, gold_mentions: bool, with_singletons: bool = False) -> "Model":
        known = self.settings.with_singletons
        update = {"gold_mentions": gold_mentions, "with_singletons": with_singletons or known}
        return replace(
            self, settings=self.settings.model_copy(update=update), knows_singletons=known
        )

    def unfamiliar(self, syntax: str | None) -> str | None:
        """A warning, if it was not trained on this kind of syntax."""
        known = [kind for kind in _SYNTAX if self.training.get("counts", {}).get(f"with_{kind}")]
        if syntax is None or syntax in known:
            return None
        trained_on = " and ".join(_SYNTAX[kind] for kind in known)
        return f"the model was trained on {trained_on}, and will do worse on {_SYNTAX[syntax]}"

    def to_bytes(self) -> bytes:
        description = {
            "format_version": MODEL_VERSION,
            "written_by": f"coref-beam {VERSION}",
            "settings": self.settings.model_dump(mode="json"),
            "feature_set": feature_settings(self.settings),
            "training": self.training,
        }
        slots = np.flatnonzero(self.weights).astype(np.int32)
        table = pa.Table.from_arrays([slots, self.weights[slots]], schema=WEIGHTS)
        text = json.dumps(description, sort_keys=True).encode()
        sink = pa.BufferOutputStream()
        pq.write_table(
            table.replace_schema_metadata({_DESCRIPTION: text, _CHECKSUM: _checksum(text, table)}),
            sink,
            compression="zstd",
            use_dictionary=False,
            column_encoding={"slot": "DELTA_BINARY_PACKED", "weight": "BYTE_STREAM_SPLIT"},
        )
        return sink.getvalue().to_pybytes()

    @classmethod
    def from_bytes(cls, data: bytes, path: str) -> "Model":
        try:
            table = pq.ParquetFile(pa.BufferReader(data)).read(use_threads=False)
            metadata = table.schema.metadata
            description = json.loads(metadata[_DESCRIPTION])
            if description["format_version"] > MODEL_VERSION:
                raise InputError("a later coref-beam wrote this model; upgrade to read it", path)
            if metadata[_CHECKSUM] != _checksum(metadata[_DESCRIPTION], table):
                raise ValueError("wrong checksum")
            settings = ModelSettings(**description["settings"])
            weights = np.zeros(weight_count(settings.hash_bits), np.float32)
            weights[table["slot"].to_numpy()] = table["weight"].to_numpy()
            if description["feature_set"] != feature_settings(settings):
                raise InputError("the model needs features that this version lacks", path)
            return cls(settings, weights, description["training"])
        except InputError:
            raise
        except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
            raise InputError("this is not a coref model, or it is damaged", path) from error


def _checksum(description: bytes, table: pa.Table) -> bytes:
    digest = xxhash.xxh3_64(description)
    for name in WEIGHTS.names:
        digest.update(table[name].to_numpy().tobytes())
    return digest.hexdigest().encode()
