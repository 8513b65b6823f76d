"""The adapters and heads as safetensors, with a description in the metadata."""

import json
from typing import NamedTuple

import numpy as np
import xxhash

from coref_lib.runtime.stored_files import fingerprint, refusing_damage, require_version
from coref_schemas import ENCODER_MODEL_VERSION
from coref_schemas.stored import EncoderDescription

ADAPTER_SCALE = 2
_KEY, _SPARSE = "coref_model", "sparse_model"


def _header(data: bytes) -> bytes:
    return data[8 : 8 + int.from_bytes(data[:8], "little")]


def has_adapters(data: bytes) -> bool:
    """Another network's safetensors keep their description under another key."""
    return data[8:9] == b"{" and f'"{_KEY}":'.encode() in _header(data)


class TrainedHeads(NamedTuple):
    description: EncoderDescription
    weights: dict[str, np.ndarray]
    sparse_model: bytes = b""  # the whole file of one whose scores are mixed in

    @property
    def checksum(self) -> str:
        digest = xxhash.xxh3_64(self.sparse_model)
        for name in sorted(self.weights):
            digest.update(name.encode() + self.weights[name].tobytes())
        return digest.hexdigest()

    def to_bytes(self) -> bytes:
        from safetensors.numpy import save

        fields = self.description.model_dump(mode="json")
        text = json.dumps(fields | {"checksum": _checksum(fields, self)}, sort_keys=True)
        return save(
            self.weights | {_SPARSE: np.frombuffer(self.sparse_model, np.uint8)}, {_KEY: text}
        )

    @classmethod
    def from_bytes(cls, data: bytes, path: str) -> "TrainedHeads":
        from safetensors.numpy import load

        with refusing_damage(path):
            fields = json.loads(json.loads(_header(data))["__metadata__"][_KEY])
            require_version(fields["format_version"], ENCODER_MODEL_VERSION, "this model", path)
            checksum = fields.pop("checksum")
            weights = load(data)
            sparse_model = bytes(weights.pop(_SPARSE, b""))
            trained = cls(EncoderDescription(**fields), weights, sparse_model)
            if checksum != _checksum(fields, trained):
                raise ValueError("wrong checksum")
        return trained


def _checksum(fields: object, trained: TrainedHeads) -> str:
    return fingerprint([fields, trained.checksum])
