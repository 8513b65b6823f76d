"""Chunks that stand alone, as a text splitter for LangChain."""

from copy import deepcopy
from typing import Any

from langchain_core.documents import Document
from langchain_text_splitters import TextSplitter

from coref_lib.resolver import Resolver


class CorefTextSplitter(TextSplitter):
    """It takes the arguments of `Resolver.load`."""

    def __init__(self, model: str | None = None, **options: Any) -> None:
        super().__init__()
        self._resolver = Resolver.load(model, **options)

    def split_text(self, text: str) -> list[str]:
        return [document.page_content for document in self.create_documents([text])]

    def create_documents(
        self, texts: list[str], metadatas: list[dict[Any, Any]] | None = None
    ) -> list[Document]:
        results = self._resolver.resolve_many(texts)
        return [
            Document(chunk.resolved_text, metadata=chunk.metadata | deepcopy(given))
            for result, given in zip(results, metadatas or [{}] * len(texts), strict=True)
            for chunk in result.chunks
            if chunk.resolved_text.strip()
        ]
