"""Writing documents as shards of text."""

from ..io.outputs.shards import ShardWriter
from .dead_letters import ErrorHandler
from .stage import MapFn, Stage


class WriteDocuments(Stage):
    def __init__(self, writer: ShardWriter, errors: ErrorHandler) -> None:
        super().__init__(MapFn(writer.write), errors)
