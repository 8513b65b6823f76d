"""The page of `predict --html`: one file, with each text and its cast."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from importlib.resources import files

import numpy as np
from jinja2.utils import htmlsafe_json_dumps

from coref_lib.documents.offsets import paragraph_of_each_word
from coref_lib.documents.treebank_notation import BRACKETS
from coref_lib.entities.resolution import Resolution
from coref_lib.formats.output.rows import aliases_of, corpus_field
from coref_lib.report.pages import templates
from coref_schemas.stored import Json

MOST_DOCUMENTS = 1000
_SCRIPTS = "assets/page.js", "assets/text.js", "templates/reading.js"
_STYLES = "assets/report.css", "templates/reading.css"


def page_lines(resolution: Resolution) -> Iterator[str]:
    """A document's name and its data, each as a line of JSON that is safe inside a script."""
    for value in (resolution.record.document.id, _data(resolution)):
        yield f"{htmlsafe_json_dumps(value, separators=(',', ':'), ensure_ascii=False)}\n"


def _data(resolution: Resolution) -> Json:
    entities = resolution.entities
    document, offsets = entities.document, entities.offsets
    starts, words = document.sentence_starts, [BRACKETS.get(w, w) for w in document.words]
    if offsets.is_exact:
        starts = np.flatnonzero(np.diff(paragraph_of_each_word(document), prepend=-1)).tolist()
        words = document.words
    gaps = offsets.plain_starts[1:] > offsets.plain_ends[:-1]
    if offsets.prose:
        words = [offsets.reading(n, n + 1) if w[:4] == "Code" else w for n, w in enumerate(words)]
    speeches: list[list[tuple[int, int]]] = [[] for _ in entities.names]
    for speech, said in zip(
        entities.coreference.speeches or (), entities.quotations or (), strict=True
    ):
        if said.speaker is not None:
            speeches[said.speaker].append(speech[:2])
    described = enumerate(zip(entities.names, entities.types, entities.namings, strict=True))
    return {
        "words": words,
        "gaps": (gaps.astype(np.uint8) + ord("0")).tobytes().decode(),
        "sentences": starts,
        "speakers": [document.speakers[start] for start in starts] if document.speakers else [],
        "chains": [[span[:2] for span in chain] for chain in entities.coreference.chains],
        "speeches": speeches,
        "cast": [
            {
                "name": name,
                "type": type,
                "isNamed": naming.name.kind == "name" or entity in entities.speakers,
                "aliases": aliases_of(entities, entity),
            }
            | corpus_field(resolution, entity)
            for entity, (name, type, naming) in described
        ],
    }


def reading_page(
    names: Sequence[str], documents: Iterator[str], left_out: int, language: str
) -> Iterator[str]:
    """`documents` are lines from `page_lines`. The page may run its own script and no other."""
    script, style = ("\n".join(map(_asset, paths)) for paths in (_SCRIPTS, _STYLES))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    fields = {"script": script, "style": style, "digest": digest, "language": language}
    template = templates().get_template("reading.html")
    return template.generate(fields, names=names, documents=documents, left_out=left_out)


def _asset(path: str) -> str:
    return files("coref_lib.report").joinpath(path).read_text(encoding="utf-8")
