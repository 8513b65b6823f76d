"""The JSON that describes stored results. Fields that were never set are not written."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from . import CALIBRATION_VERSION, ENCODER_MODEL_VERSION, VERSION
from .model_settings import ModelSettings
from .settings import DEFAULT_CONFIDENCE, ENGLISH

if TYPE_CHECKING:
    import numpy as np

Json = dict[str, Any]  # only for what is on its way to a JSON file or a template


class _Stored(BaseModel):
    model_config = ConfigDict(defer_build=True)  # a job uses few of them, and must start quickly


class Ancestor(_Stored):
    """The model that training went on from."""

    name: str
    fingerprint: str
    syntax: list[str] = []  # the kinds that it knew


class Provenance(_Stored):
    """What a model was trained on, and how that went."""

    counts: dict[str, int] = {}
    fingerprint: str = ""
    inputs: list[str] = []
    parsers: list[str] = []  # the names of those that made any of the syntax
    epoch: int = 0
    dev_conll_f1: list[float] = []
    language: str = ENGLISH
    started_from: Ancestor | None = None
    teacher: Ancestor | None = None  # `counts` then has the words that it labelled


class Calibration(_Stored):
    """A logistic regression from what a model knows of a mention to the odds that it is right."""

    model_config = ConfigDict(allow_inf_nan=False)

    version: int = Field(default=CALIBRATION_VERSION, le=CALIBRATION_VERSION)  # of its features
    temperature: float = Field(gt=0)  # scores divided by this are log-odds
    # For each sort of mention, a weight for each feature: that it corefers with its entity's
    # representative, and with the nearest words on its own path.
    of_name: list[list[float]] = []
    of_anchor: list[list[float]] = []
    mentions: int = 0  # that it was fitted on
    min_confidence: float = Field(default=DEFAULT_CONFIDENCE, ge=0, le=1)  # of an edit, by default

    @cached_property
    def weights(self) -> "np.ndarray":
        import numpy as np

        return np.array([self.of_name, self.of_anchor])


class Encoder(_Stored):
    name: str  # on the hub, or the folder that training was given
    revision: str | None  # the hub's commit
    checksum: str


class EncoderDescription(_Stored):
    """Of a model that is heads for a pretrained encoder, with adapters or all its weights."""

    format_version: int = ENCODER_MODEL_VERSION
    written_by: str = f"coref-beam {VERSION}"
    settings: ModelSettings
    encoder: Encoder
    whole: bool = False  # the file holds the tuned encoder, and no adapters
    learning_rate: float
    rank: int = Field(ge=1, le=256)
    depth: int | None = Field(default=None, ge=1)  # None for all the encoder's layers
    layers: int = Field(ge=1)
    window: int = Field(default=400, ge=32, le=512)  # subwords that the encoder reads at once
    schemes: int = Field(ge=1, le=16)
    singleton_scheme: int | None  # the first whose corpus has entities of one mention
    has_types: bool = False  # a head for the types of entities
    has_tags: bool = False  # and one for parts of speech
    line_break: str = Field(default="\n", max_length=2)  # as the encoder is shown one
    sparse_share: float = Field(default=0, ge=0, le=1)
    threshold: float = 0  # the dummy's score
    training: Provenance
    calibration: Calibration | None = None


class RejectedDocument(_Stored):
    """A line of rejected.jsonl."""

    path: str
    line: int | None
    document: str | None = None
    cause: str
    traceback: str | None = None  # where a bug, and not the document, was at fault


class Manifest(_Stored):
    """Makes a folder complete."""

    coref_manifest: int  # the format's version
    kind: str = ""
    written_by: str = ""
    settings: Json = {}
    parsers: list[str] = []
    counts: dict[str, int] = {}
    rejected: list[RejectedDocument] = []  # the first of them
    files: dict[str, int]  # each with its size


class StageOfRun(_Stored):
    """What an output of `coref run` was begun from."""

    source: str = Field(validation_alias=AliasChoices("from", "source"), serialization_alias="from")
    finished: bool
    parser: str | None = None  # its name, if one was needed


class RunState(_Stored):
    version: int
    stages: dict[str, StageOfRun]


class TrialsState(_Stored):
    version: int
    data: list[str]  # a hash of the training corpus, and one of dev
    parser: str | None = None  # its name, if one was needed


class StoredTrial(_Stored):
    settings: Json
    dev_f1: list[float]  # after each epoch
    seconds: float  # of training, with the scoring after each epoch
    documents: list[dict[str, list[int]]]  # each one's counts on dev at the end, by name
