"""Tags, dependencies and names from a spaCy pipeline. spaCy is imported only when it is needed."""

import json
import os
import re
import shlex
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from importlib.metadata import entry_points
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, cast

from coref_lib.documents.document import Document, Phrase
from coref_lib.documents.treebank_notation import AS_WRITTEN
from coref_lib.formats.annotated.format import check_length
from coref_lib.mentions.lexicon import BE
from coref_lib.runtime.errors import InputError, how_to_install, quoted

_BATCH_WORDS = 4_000
# A pipeline remembers each word that it has seen, so a long-lived worker starts afresh past this.
_MOST_STRINGS = 3_000_000
BEST_FIRST = ("en_core_web_trf", "en_core_web_lg", "en_core_web_md", "en_core_web_sm")
_SUGGESTED = "en_core_web_md"
_OR_OURS = "or pass --parser builtin"
NAME = "{lang}_{name} {version}"  # from a pipeline's metadata
PASSAGE_WORDS = 2_000
_LINE = re.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")
# The tokeniser's time is quadratic in an unbroken run, so a long one is taken as a word.
_LONG_RUN = re.compile(r"((?<!\S)\S{200,})")
_WRAPPED = range(40, 101)  # the lengths of lines that an editor may have broken
_LABELS = {
    **{"ROOT": "root", "nsubjpass": "nsubj:pass", "csubjpass": "csubj:pass", "dobj": "obj"},
    **{"dative": "iobj", "poss": "nmod:poss", "relcl": "acl:relcl", "auxpass": "aux:pass"},
    **{"npadvmod": "obl:unmarked", "neg": "advmod", "quantmod": "advmod", "prt": "compound:prt"},
    **{"predet": "det:predet", "preconj": "cc:preconj", "intj": "discourse", "meta": "dep"},
    **{"attr": "xcomp", "acomp": "xcomp", "oprd": "xcomp", "nmod": "compound", "pobj": "obl"},
    **{"prep": "obl", "agent": "obl", "pcomp": "advcl"},
}


class SpacyParser:
    def __init__(self, given: str | None) -> None:
        self._given = given  # None is the best English pipeline installed
        self._pipeline: Any = None
        self._lock = threading.Lock()  # a pipeline's vocabulary changes as it works

    @property
    def name(self) -> str:
        return name_of_pipeline(choose_pipeline(self._given))

    def load(self) -> None:
        with self._lock:
            if self._pipeline is None or len(self._pipeline.vocab.strings) > _MOST_STRINGS:
                self._pipeline = load_pipeline(choose_pipeline(self._given))

    def parse(self, documents: Sequence[Document]) -> list[Document]:
        with self._lock:
            pipeline, cut = self._pipeline, []
            for given in documents:
                document = given if given.words else tokenise(given, pipeline.tokenizer)
                # Words that come as a single run have not been divided into sentences.
                cut.append((document, list(passages_of(document, len(given.sentence_starts) > 1))))
            parsed = _parse(pipeline, [passage for _, passages in cut for passage in passages])
            name = NAME.format_map(pipeline.meta)
            return [
                replace(_joined(document, (next(parsed) for _ in passages)), parser=name)
                for document, passages in cut
            ]


class Passage(NamedTuple):
    words: list[str]
    opens_sentence: list[bool | None]  # None leaves it to the parser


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


def _how_to_install(name: str) -> str:
    python = shlex.quote(sys.executable)
    install = "" if find_spec("spacy") else f"{how_to_install('text')} && "
    return (
        f"install it with: {install}{python} -m spacy download {name} "
        f"(with conda: conda install -c conda-forge spacy-model-{name})"
    )


def _is_folder(name: str) -> bool:
    return os.path.isfile(os.path.join(name, "config.cfg"))


def choose_pipeline(name: str | None) -> str:
    """A name must be a registered pipeline or a folder, since spaCy would import any package."""
    installed = sorted(entry_points(group="spacy_models").names)
    if name and not (name.startswith("en_") or name in installed or _is_folder(name)):
        known = ", ".join(["builtin", *installed])
        raise InputError(
            f"the parser {quoted(name)} is not installed, nor a file; installed: {known}"
        )
    if not find_spec("spacy"):
        wanted = name if name in BEST_FIRST else _SUGGESTED
        raise InputError(f"spaCy is not installed; {_how_to_install(str(wanted))}, {_OR_OURS}")
    if name is None:
        english = [n for n in (*BEST_FIRST, *installed) if n in installed and n.startswith("en_")]
        if not english:
            cause = "no English spaCy pipeline is installed"
            raise InputError(f"{cause}; {_how_to_install(_SUGGESTED)}, {_OR_OURS}")
        return english[0]
    if name in installed or _is_folder(name):
        return name
    hint = _how_to_install(name) if name in BEST_FIRST else f"installed: {', '.join(installed)}"
    raise InputError(f"the spaCy pipeline {quoted(name)} is not installed; {hint}")


def load_pipeline(name: str) -> Any:
    import spacy

    # Tags, dependencies and names are all that is used.
    source = Path(name) if _is_folder(name) else name
    pipeline = spacy.load(source, exclude=["lemmatizer", "attribute_ruler", "senter"])
    if not {"tagger", "parser"} <= {*pipeline.pipe_names}:
        raise InputError(f"the spaCy pipeline {quoted(name)} has no tagger or no parser")
    return pipeline


def name_of_pipeline(name: str) -> str:
    """The NAME of a pipeline, without the seconds that importing spaCy takes."""
    try:
        folder = name if _is_folder(name) else os.path.dirname(cast(Any, find_spec(name)).origin)
        return NAME.format_map(json.loads(Path(folder, "meta.json").read_bytes()))
    except (OSError, ValueError, LookupError, AttributeError) as error:
        raise InputError(f"the spaCy pipeline {quoted(name)} has no usable meta.json") from error


def tokenise(document: Document, tokenizer: Callable[[str], Any]) -> Document:
    """A raw text's words, each an exact slice of it. Its sentences are still its paragraphs."""
    text = (document.raw_text or "").replace("\ufeff", " ")  # a byte order mark is no word
    words: list[str] = []
    starts, previous_end, previous_length = [], 0, 0
    for line in _LINE.finditer(text):
        if not (content := " ".join(line[0].split())):
            continue
        gap = text[previous_end : line.start()].replace("\r\n", "\n")
        runs_on = len(gap) == 1 and (content[0].islower() or previous_length in _WRAPPED)
        if not (words and runs_on):
            starts.append(len(words))
        for number, part in enumerate(_LONG_RUN.split(content)):
            words += [part] if number % 2 else [token.text for token in tokenizer(part.strip())]
        check_length(len(words), 1)
        previous_end, previous_length = line.end(), len(content)
    return replace(document, words=words, sentence_starts=starts)


def passages_of(document: Document, keep_sentences: bool) -> Iterator[Passage]:
    words = [AS_WRITTEN.get(word, word) for word in document.words]
    opens: list[bool | None] = [False if keep_sentences else None] * len(words)
    for start in document.sentence_starts:
        opens[start] = True
    cuts = [0]
    while len(words) - cuts[-1] > PASSAGE_WORDS:
        places = range(cuts[-1] + PASSAGE_WORDS, cuts[-1] + PASSAGE_WORDS // 2, -1)
        cuts.append(max(places, key=lambda at: (opens[at] is True, _after_a_stop(words, at))))
    for start, end in pairwise([*cuts, len(words)]):
        yield Passage(words[start:end], [True, *opens[start + 1 : end]])


def _after_a_stop(words: list[str], at: int) -> bool:
    return words[at - 1] in (".", "?", "!") and words[at][:1].isupper()


def to_universal(words: list[str], tags: list[str], heads: list[int], labels: list[str]) -> None:
    """Changes `heads` and `labels` in place. Words are in lower case, and a root's head is -1."""
    children: list[list[int]] = [[] for _ in heads]
    for word, head in enumerate(heads):
        if head >= 0:
            children[head].append(word)

    def move(word: int, head: int) -> None:
        if heads[word] >= 0:
            children[heads[word]].remove(word)
        heads[word] = head
        if head >= 0:
            children[head].append(word)

    def promote(word: int, label: str, label_of_head: str) -> None:
        """A content word takes the place of the function word that governed it."""
        head = heads[word]
        move(word, heads[head])
        for dependent in [*children[head], head]:
            move(dependent, word)
        labels[word], labels[head] = label, label_of_head

    for word in range(len(heads)):
        head = heads[word]
        if labels[word] in ("pobj", "pcomp") and labels[head] in ("prep", "agent", "dative"):
            of_a_noun = tags[heads[head]].startswith(("NN", "PRP", "DT", "CD", "$"))
            if labels[word] == "pobj":
                promote(word, "nmod:prep" if of_a_noun else "obl", "case")
            elif tags[word].startswith("VB"):
                promote(word, "acl" if of_a_noun else "advcl", "mark")
        elif labels[word] in ("attr", "acomp") and words[head] in BE:
            if any(labels[sibling] == "expl" for sibling in children[head]):
                labels[word] = "nsubj"
            else:
                promote(word, labels[head], "cop")
    # spaCy chains conjuncts, and hangs each conjunction on the conjunct before it.
    following = {heads[word]: word for word in range(len(heads)) if labels[word] == "conj"}
    for word, head in enumerate(heads):
        if labels[word] == "cc" and following.get(head, -1) > word:
            heads[word] = following[head]
        elif labels[word] == "conj" and head >= 0 and labels[head] == "conj":
            heads[word] = heads[head]
    labels[:] = [_LABELS.get(label, label).removesuffix(":prep") for label in labels]
