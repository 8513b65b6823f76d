"""Storing mentions and features as Arrow records: for users, or for training."""

from coref_schemas.settings import ModelSettings

from ..io.outputs.prepared import write_records
from ..io.work.stored_examples import Examples
from .dead_letters import ErrorHandler
from .stage import MapFn, Stage


class StoreRecords(Stage):
    def __init__(self, folder: str, settings: ModelSettings, errors: ErrorHandler) -> None:
        super().__init__(MapFn(write_records, folder, settings), errors)


class StoreExamples(Stage):
    def __init__(self, examples: Examples, settings: ModelSettings, errors: ErrorHandler) -> None:
        super().__init__(MapFn(examples.write, settings), errors)


class StoreTreebank(Stage):
    def __init__(self, examples: Examples, errors: ErrorHandler) -> None:
        super().__init__(MapFn(examples.write_treebank), errors)
