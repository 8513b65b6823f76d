"""Hashed weights as a `Model`. Its file is Parquet, with a description in the metadata."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import xxhash

from coref_lib.approaches import approach_for
from coref_lib.approaches.approach import LinkedMentions
from coref_lib.documents.antecedent_scores import no_top_candidates
from coref_lib.features.candidates import find_candidates
from coref_lib.features.layout import Features
from coref_lib.features.preparation import Evidence
from coref_lib.features.records import feature_settings
from coref_lib.features.weights import weight_count
from coref_lib.learning.spans import are_mentions, choose_spans
from coref_lib.mentions.head_words import COORDINATION, PHRASE
from coref_lib.models.model import SYNTAX, Model, Needs
from coref_lib.runtime import plugins
from coref_lib.runtime.arrays import Mask, Weights
from coref_lib.runtime.errors import InputError
from coref_lib.runtime.stored_files import refusing_damage, require_version
from coref_schemas import MODEL_VERSION, VERSION
from coref_schemas.model_settings import ModelSettings
from coref_schemas.records import WEIGHTS
from coref_schemas.stored import Calibration, Provenance

_SLIGHT = 0.2
_DESCRIPTION, _CHECKSUM = b"coref_model", b"coref_checksum"


@dataclass
class SparseModel(Model):
    kind = "sparse"

    weights: Weights

    @staticmethod
    def recognises(data: bytes) -> bool:
        return data.startswith(b"PAR1")

    @property
    def needs(self) -> Needs:
        return Needs.FEATURES

    @classmethod
    def trained(cls, settings: ModelSettings, weights: Weights) -> "SparseModel":
        """AdaGrad leaves a trace on every rare feature; dropping those costs no accuracy."""
        if settings.uses_adagrad:
            weights = np.where(np.abs(weights) < _SLIGHT * settings.step_size, 0, weights)
        return cls(settings, weights)

    @property
    def fingerprint(self) -> str:
        return xxhash.xxh3_64_hexdigest(self.weights.data)

    @property
    def known_syntax(self) -> list[str]:
        counts, before = self.training.counts, self.training.started_from
        inherited = before.syntax if before else []
        return [kind for kind in SYNTAX if counts.get(f"with_{kind}") or kind in inherited]

    def link(self, documents: Sequence[Evidence]) -> list[LinkedMentions]:
        return [self.decode(evidence.features) for evidence in documents]

    def decode(self, features: Features) -> LinkedMentions:
        candidates = find_candidates(features, self.settings.candidate_window)
        approach, top = approach_for(self.settings), None
        with plugins.blamed(self.settings.approach):
            if self.calibration:
                top = no_top_candidates(len(features.rows))
                arcs = approach._decode_keeping_top(features, candidates, self.weights, top)
            else:
                arcs = approach.decode(features, candidates, self.weights)
        heads, spans = features.rows["head_word"], partial(choose_spans, features, self.weights)
        singletons = self._singletons(features)
        return LinkedMentions(heads, spans, singletons, arcs, candidates.arcs(), top)

    def _singletons(self, features: Features) -> Mask:
        """A model that has not learned which phrases count takes all of them."""
        if not self.settings.with_singletons:
            return np.zeros(len(features.rows), np.bool_)
        if self.knows_singletons and not self.settings.gold_mentions:
            return are_mentions(features, self.weights)
        if self.settings.gold_mentions or not len(features.extension.attributes):
            return np.ones(len(features.rows), np.bool_)
        return np.isin(features.extension.attributes["source"], (PHRASE, COORDINATION))

    def to_bytes(self) -> bytes:
        description = {
            "format_version": MODEL_VERSION,
            "written_by": f"coref-beam {VERSION}",
            "settings": self.settings.model_dump(mode="json"),
            "feature_set": feature_settings(self.settings),
            "training": self.training.model_dump(exclude_unset=True),
            "calibration": self.calibration and self.calibration.model_dump(),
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
    def from_bytes(cls, data: bytes, path: str) -> "SparseModel":
        with refusing_damage(path):
            table = pq.ParquetFile(pa.BufferReader(data)).read(use_threads=False)
            metadata = table.schema.metadata
            description = json.loads(metadata[_DESCRIPTION])
            require_version(description["format_version"], MODEL_VERSION, "this model", path)
            if metadata[_CHECKSUM] != _checksum(metadata[_DESCRIPTION], table):
                raise ValueError("wrong checksum")
            settings = ModelSettings(**description["settings"])
            weights = np.zeros(weight_count(settings.hash_bits), np.float32)
            weights[table["slot"].to_numpy()] = table["weight"].to_numpy()
            if description["feature_set"] != feature_settings(settings):
                raise InputError("the model needs features that this version lacks", path)
            training, stored = Provenance(**description["training"]), description.get("calibration")
            calibration = Calibration(**stored) if stored else None
            return cls(settings, weights, training=training, calibration=calibration)


def _checksum(description: bytes, table: pa.Table) -> bytes:
    digest = xxhash.xxh3_64(description)
    for name in WEIGHTS.names:
        digest.update(table[name].to_numpy().tobytes())
    return digest.hexdigest().encode()
