"""A trained network as safetensors, with a description in the metadata."""

import json
from typing import NamedTuple

import numpy as np
import xxhash

from coref_lib.runtime.stored_files import fingerprint, refusing_damage, require_version
from coref_schemas import ENCODER_MODEL_VERSION
from coref_schemas.stored import EncoderDescription

ADAPTER_SCALE = 2
_KEY, _SPARSE, _ENCODER = "coref_model", "sparse_model", "whole_encoder"


def _header(data: bytes) -> bytes:
    return data[8 : 8 + int.from_bytes(data[:8], "little")]


def is_a_network(data: bytes) -> bool:
    """Another network's safetensors keep their description under another key."""
    return data[8:9] == b"{" and f'"{_KEY}":'.encode() in _header(data)


class TrainedNetwork(NamedTuple):
    description: EncoderDescription
    weights: dict[str, np.ndarray]
    sparse_model: bytes = b""  # the whole file of one whose scores are mixed in
    encoder: bytes = b""  # as `packing` has it, if it was tuned whole

    @property
    def checksum(self) -> str:
        digest = xxhash.xxh3_64(self.sparse_model)
        digest.update(self.encoder)
        for name in sorted(self.weights):
            digest.update(name.encode() + self.weights[name].tobytes())
        return digest.hexdigest()

    def to_bytes(self) -> bytes:
        from safetensors.numpy import save

        fields = self.description.model_dump(mode="json")
        text = json.dumps(fields | {"checksum": _checksum(fields, self)}, sort_keys=True)
        files = {_SPARSE: self.sparse_model, _ENCODER: self.encoder}
        held = {name: np.frombuffer(data, np.uint8) for name, data in files.items() if data}
        return save(self.weights | held, {_KEY: text})

    @classmethod
    def from_bytes(cls, data: bytes, path: str) -> "TrainedNetwork":
        from safetensors.numpy import load

        with refusing_damage(path):
            fields = json.loads(json.loads(_header(data))["__metadata__"][_KEY])
            require_version(fields["format_version"], ENCODER_MODEL_VERSION, "this model", path)
            checksum = fields.pop("checksum")
            weights = load(data)
            files = [bytes(weights.pop(name, b"")) for name in (_SPARSE, _ENCODER)]
            trained = cls(EncoderDescription(**fields), weights, *files)
            if checksum != _checksum(fields, trained):
                raise ValueError("wrong checksum")
        return trained


def _checksum(fields: object, trained: TrainedNetwork) -> str:
    return fingerprint([fields, trained.checksum])
