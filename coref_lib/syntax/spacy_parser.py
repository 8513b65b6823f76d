"""Tags, dependencies and names from a spaCy pipeline."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from coref_lib.documents.document import Document, Phrase
from coref_lib.syntax import spacy_pipelines
from coref_lib.syntax.passages import Passage, passages_of, tokenise
from coref_lib.syntax.universal import to_universal

_BATCH_WORDS = 4_000
# A pipeline remembers each word that it has seen, so a long-lived worker starts afresh past this.
_MOST_STRINGS = 3_000_000


class SpacyParser:
    def __init__(self, given: str | None) -> None:
        self._given = given  # None is the best English pipeline installed
        self._pipeline: Any = None
        self._lock = threading.Lock()  # a pipeline's vocabulary changes as it works

    @property
    def name(self) -> str:
        return spacy_pipelines.describe(spacy_pipelines.choose(self._given))

    def load(self) -> None:
        with self._lock:
            if self._pipeline is None or len(self._pipeline.vocab.strings) > _MOST_STRINGS:
                self._pipeline = spacy_pipelines.load(spacy_pipelines.choose(self._given))

    def parse(self, documents: Sequence[Document]) -> list[Document]:
        with self._lock:
            pipeline, cut = self._pipeline, []
            for given in documents:
                document = given if given.words else tokenise(given, pipeline.tokenizer)
                # Words that come as a single run have not been divided into sentences.
                cut.append((document, list(passages_of(document, len(given.sentence_starts) > 1))))
            parsed = _parse(pipeline, [passage for _, passages in cut for passage in passages])
            name = spacy_pipelines.NAME.format_map(pipeline.meta)
            return [
                replace(_joined(document, (next(parsed) for _ in passages)), parser=name)
                for document, passages in cut
            ]


def _parse(pipeline: Any, passages: list[Passage]) -> Iterator[Any]:
    from spacy.tokens import Doc

    batch, words = [], 0
    for number, passage in enumerate(passages, 1):
        batch.append(Doc(pipeline.vocab, passage.words, sent_starts=passage.opens_sentence))
        words += len(passage.words)
        if words >= _BATCH_WORDS or number == len(passages):
            yield from pipeline.pipe(batch, batch_size=len(batch))
            batch, words = [], 0


def _joined(document: Document, parsed: Iterator[Any]) -> Document:
    tags: list[str] = []
    heads: list[int] = []
    relations: list[str] = []
    names: list[Phrase] = []
    starts = {*document.sentence_starts}
    for passage in parsed:
        offset, strings = len(tags), passage.vocab.strings
        columns = passage.to_array(["TAG", "DEP", "HEAD", "SENT_START"])
        tags += [strings[key] for key in columns[:, 0].tolist()]
        relations += [strings[key] for key in columns[:, 1].tolist()]
        for word, (step, opens) in enumerate(columns[:, 2:].astype("int64").tolist(), offset):
            heads.append(word + step if step else -1)
            if opens == 1:
                starts.add(word)
        names += [(name.label_, offset + name.start, offset + name.end) for name in passage.ents]
    to_universal(document.lowered, tags, heads, relations)
    kept = document.sentence_starts if len(document.sentence_starts) > 1 else []
    return replace(
        document,
        sentence_starts=kept if kept and document.raw_text is None else sorted(starts),
        tags=tags,
        heads=heads,
        relations=relations,
        constituents=None,
        names=names,
    )
