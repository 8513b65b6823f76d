"""The texts of speakers.jsonl as a model resolves them, with their model-labelled speakers.

A line names a text of CORPORA, lists its `characters` by their aliases, and gives the `speakers`
of the quotations at the offsets `starts`: a character's number, "no speech", or null if unknown.
"""

import gzip
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh32_intdigest

from coref_lib.consolidation.steps import Consolidation, Linked
from coref_lib.documents.batches import Batch, run_steps
from coref_lib.documents.document import Coreference, Record, Source
from coref_lib.documents.offsets import OffsetMap
from coref_lib.formats.raw_text.rows import unparsed
from coref_lib.mentions.columns import NONE
from coref_lib.mentions.lexicon import PRONOUNS
from coref_lib.mentions.titles import TITLES
from coref_lib.models.kinds import ModelFile
from coref_lib.steps import resolving_steps

LABELS = [*map(json.loads, Path(__file__).with_name("speakers.jsonl").read_bytes().splitlines())]
NO_SPEECH, UNKNOWN = -2, -3
FOLDS = 5
_AROUND = 3000  # characters, within which a label's aliases hold


class Passage(NamedTuple):
    fold: int  # the same for all of one book
    found: Consolidation
    speakers: (
        np.ndarray
    )  # for each quotation: a character, NO_SPEECH, UNKNOWN, or NONE if unlabelled
    characters: np.ndarray  # for each mention: the one whose alias it is, or NONE


@cache
def _texts(corpora: Path, corpus: str) -> dict[str, str]:
    """A book's passages are one text."""
    parts = defaultdict(list)
    for row in map(
        json.loads, gzip.decompress((corpora / f"{corpus}.jsonl.gz").read_bytes()).splitlines()
    ):
        is_a_book = corpus.endswith("fiction")
        parts[row["id"].partition("#")[0] if is_a_book else row["id"]].append(row["text"])
    return {name: "\n\n".join(texts) for name, texts in parts.items()}


def passages(corpora: Path, model: str, line_end: str = "\n") -> Iterator[Passage]:
    steps = resolving_steps(ModelFile(model))
    steps = steps[: [step.name for step in steps].index("AttributeSpeech")]
    for (corpus, id), labels in groupby(LABELS, itemgetter("corpus", "id")):
        document = unparsed("", _texts(corpora, corpus)[id].replace("\n", line_end), None, {})
        batch = Batch("", [Record(document, Coreference([]), Source("", "", ""))], is_strict=True)
        (item,) = next(run_steps(steps, [batch])).items
        yield from (passage_of(label, item) for label in labels)


def passage_of(label: Any, item: Linked) -> Passage:
    found, offsets = item.consolidation, OffsetMap(item.record.document)
    assert found
    codes = ({"no speech": NO_SPEECH, None: UNKNOWN}.get(it, it) for it in label["speakers"])
    said = dict(zip(label["starts"], codes, strict=True))
    speakers = [said.get(at, NONE) for at in offsets.starts[found.quotations["start"]].tolist()]
    fold = xxh32_intdigest(label["id"].encode()) % FOLDS
    return Passage(fold, found, np.array(speakers), _characters(label, found, offsets))


def _plain(name: str) -> str:
    return re.sub(r"^(the|an?) |['’]s?$|[._ ]", "", " ".join(name.lower().split()))


def _characters(label: Any, found: Consolidation, offsets: OffsetMap) -> np.ndarray:
    bearers = {_plain(alias): n for n, own in enumerate(label["characters"]) for alias in own}
    linked, forms, places = found.named.linked, offsets.document.lowered, found.text.places
    at, starts = offsets.starts[linked.heads], label["starts"]
    are_near = (starts[0] - _AROUND < at) & (at < starts[-1] + _AROUND) & ~found.named.are_parts
    characters, spans = np.full(len(at), NONE), linked.spans(are_near)
    for mention in np.flatnonzero(are_near & (found.voiced.voices == NONE)):
        head, (start, end) = linked.heads[mention], spans[mention]
        first, last = places["name_start"][head], places["name_end"][head]
        wordings = [(start, end), (start, max(last, head + 1))]
        if forms[first - 1].rstrip(".") not in TITLES and offsets.document.words[head].istitle():
            wordings.append((first, last))
        names = [_plain(offsets.reading(*each)) for each in wordings if each[0] < each[1]]
        names += ["i"] * (PRONOUNS.get(forms[head]) == "i")
        characters[mention] = next((bearers[name] for name in names if name in bearers), NONE)
    return characters


def standing_for(passage: Passage, entities: np.ndarray) -> np.ndarray:
    """For each entity, the character whose aliases most of its mentions are."""
    found = np.full(len(entities), NONE)
    pairs = Counter(zip(entities.tolist(), passage.characters.tolist(), strict=True))
    for (entity, character), _ in reversed(pairs.most_common()):
        found[entity] = found[entity] if character == NONE else character
    return found
