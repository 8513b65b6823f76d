"""With the real LangChain and LlamaIndex."""

import pickle

TEXT = "# Life\n\nMarie Curie was born in Warsaw.\n\n## Work\n\nShe studied physics in Paris.\n"
SECOND = "## Work\n\nMarie Curie studied physics in Paris.\n"
OPTIONS = {"markup": "markdown", "chunk_words": 12, "min_confidence": 0}
GIVEN = {"source": "curie.md", "title": "Lives", "tags": ["physics"]}
METADATA = GIVEN | {"headings": "Life > Work", "entities": "Marie Curie; Paris"}


def test_the_text_splitter_keeps_the_callers_metadata():
    from langchain_core.documents import Document

    from coref_lib.langchain_splitter import CorefTextSplitter

    splitter = CorefTextSplitter("fast", **OPTIONS)
    first, second = splitter.split_documents([Document(TEXT, metadata=GIVEN), Document("")])
    assert (second.page_content, second.metadata) == (SECOND, METADATA)
    assert first.metadata["tags"] is not second.metadata["tags"]
    assert splitter.split_text(TEXT) == [first.page_content, SECOND]


def test_the_node_parser_keeps_the_callers_metadata():
    from llama_index.core import Document
    from llama_index.core.ingestion import IngestionPipeline

    from coref_lib.llama_index_parser import CorefNodeParser

    parser = pickle.loads(pickle.dumps(CorefNodeParser("fast", **OPTIONS)))
    document = Document(text=TEXT, metadata=GIVEN, id_="curie")
    first, second = IngestionPipeline(transformations=[parser]).run(documents=[document])
    assert (second.text, second.metadata, second.ref_doc_id) == (SECOND, METADATA, "curie")
    assert TEXT[second.start_char_idx : second.end_char_idx] == TEXT[TEXT.index("## Work") :]
    assert second.prev_node.node_id == first.node_id
