"""The adapters and heads as safetensors, with a description in the metadata."""

import json
from typing import NamedTuple

import numpy as np
import xxhash

from coref_lib.encoder.hub import require_extra
from coref_lib.runtime.errors import InputError
from coref_lib.runtime.fingerprints import fingerprint
from coref_schemas import ENCODER_MODEL_VERSION
from coref_schemas.stored import EncoderDescription

OPENING = rb".{8}\{"  # the header's length, and then the header
_KEY, _SPARSE = "coref_model", "sparse_model"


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
        require_extra()
        from safetensors import SafetensorError
        from safetensors.numpy import load

        try:
            header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
            fields = json.loads(header["__metadata__"][_KEY])
            if fields["format_version"] > ENCODER_MODEL_VERSION:
                raise InputError("a later coref-beam wrote this model; upgrade to read it", path)
            checksum = fields.pop("checksum")
            weights = load(data)
            sparse_model = bytes(weights.pop(_SPARSE, b""))
            trained = cls(EncoderDescription(**fields), weights, sparse_model)
            if checksum != _checksum(fields, trained):
                raise ValueError("wrong checksum")
        except InputError:
            raise
        except (SafetensorError, ValueError, LookupError, TypeError) as error:
            raise InputError("this is not a coref model, or it is damaged", path) from error
        return trained


def _checksum(fields: object, trained: TrainedHeads) -> str:
    return fingerprint([fields, trained.checksum])
