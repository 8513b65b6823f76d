"""The JSON that describes stored results. Fields that were never set are not written."""

from typing import Any

from pydantic import AliasChoices, BaseModel, Field

Json = dict[str, Any]  # only for what is on its way to a JSON file or a template


class Provenance(BaseModel):
    """What a model was trained on, and how that went."""

    counts: dict[str, int] = {}
    fingerprint: str = ""
    inputs: list[str] = []
    parsers: list[str] = []  # the names of those that made any of the syntax
    epoch: int = 0
    dev_conll_f1: list[float] = []


class RejectedDocument(BaseModel):
    """A line of rejected.jsonl."""

    path: str
    line: int | None
    document: str | None = None
    cause: str
    traceback: str | None = None  # where a bug, and not the document, was at fault


class Manifest(BaseModel):
    """Makes a folder complete."""

    coref_manifest: int  # the format's version
    kind: str = ""
    written_by: str = ""
    settings: Json = {}
    parsers: list[str] = []
    counts: dict[str, int] = {}
    rejected: list[RejectedDocument] = []  # the first of them
    files: dict[str, int]  # each with its size


class StageOfRun(BaseModel):
    """What an output of `coref run` was begun from."""

    source: str = Field(validation_alias=AliasChoices("from", "source"), serialization_alias="from")
    finished: bool
    parser: str | None = None  # its name, if one was needed


class RunState(BaseModel):
    version: int
    stages: dict[str, StageOfRun]


class TrialsState(BaseModel):
    version: int
    data: list[str]  # a hash of the training corpus, and one of dev
    parser: str | None = None  # its name, if one was needed


class StoredTrial(BaseModel):
    settings: Json
    dev_f1: list[float]  # after each epoch
    seconds: float  # of training, with the scoring after each epoch
    documents: list[dict[str, list[int]]]  # each one's counts on dev at the end, by name
