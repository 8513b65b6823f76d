"""The `fine_tuning` section of a config, for `coref train --encoder`."""

from pydantic import Field

from .sections import Paths, Section


class FurtherCorpus(Section):
    """It is learned beside the main one, in a scheme of annotation of its own."""

    train: Paths = Field(min_length=1)
    share: float = Field(default=1.0, gt=0, le=10)  # of it, in each epoch
    is_partial: bool = False  # it has the main scheme, but lists only some of the mentions


class FineTuning(Section):
    learning_rate: float = Field(default=5e-4, gt=0)
    rank: int = Field(default=16, ge=1, le=256)  # of the adapters
    layers: int = Field(default=9, ge=1)  # that get adapters, from the top
    further: tuple[FurtherCorpus, ...] = Field(default=(), max_length=15)
    sparse_model: str | None = None  # its scores are mixed in at prediction
    sparse_share: float = Field(default=0.15, gt=0, le=1)
