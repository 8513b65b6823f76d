"""Chunks that stand alone, as a node parser for LlamaIndex."""

from collections.abc import Sequence
from typing import Any

from llama_index.core.node_parser import NodeParser
from llama_index.core.node_parser.node_utils import build_nodes_from_splits
from llama_index.core.schema import BaseNode
from pydantic import PrivateAttr

from coref_lib.resolver import Resolver


class CorefNodeParser(NodeParser):
    """It takes the arguments of `Resolver.load`, and those of any node parser."""

    options: dict[str, Any]  # a field, since a pipeline's cache knows a parser by its fields
    _resolver: Resolver = PrivateAttr()

    def __init__(self, model: str | None = None, **options: Any) -> None:
        own = {name: options.pop(name) for name in NodeParser.model_fields if name in options}
        super().__init__(options={"model": model} | options, **own)
        self._resolver = Resolver.load(model, **options)

    def _parse_nodes(
        self, nodes: Sequence[BaseNode], show_progress: bool = False, **kwargs: Any
    ) -> list[BaseNode]:
        found: list[BaseNode] = []
        results = self._resolver.resolve_many(node.get_content() for node in nodes)
        for source, result in zip(nodes, results, strict=True):
            chunks = [chunk for chunk in result.chunks if chunk.resolved_text.strip()]
            texts = [chunk.resolved_text for chunk in chunks]
            made = build_nodes_from_splits(texts, source, id_func=self.id_func)
            for node, chunk in zip(made, chunks, strict=True):
                node.start_char_idx, node.end_char_idx = chunk.start, chunk.end
                node.metadata = chunk.metadata | source.metadata if self.include_metadata else {}
            found += made
        return found
