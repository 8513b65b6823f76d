"""CoNLL-U documents that were written apart, as one file: one declaration, and no id twice."""

import re
from collections.abc import Iterator
from itertools import count

from coref_lib.formats.annotated import corefud
from coref_lib.runtime.errors import quoted

_DOCUMENT = re.compile(r"^(?=#[ \t]*newdoc\b)", re.MULTILINE)
_SENTENCE_ID = re.compile(r"^#[ \t]*sent_id[ \t]*=[ \t]*(\S+)", re.MULTILINE)
_ATTRIBUTE = re.compile(
    rf"(?<=[\t|])({corefud.ENTITY}|{corefud.OVERFLOW})=([^|\t\n]*)(?![^\t\n]*\t)"
)
_RELATION = re.compile(r"(?<=[\t|])(Bridge|SplitAnte)=([^|\t\n]*)(?![^\t\n]*\t)")
_ID = re.compile(r"(?<=\()[^-()\[]+|(?<![^)])[^-()\[]+")
_RELATED_ID = re.compile(r"(?<![^,<])[^,<:]+")


class OneFile:
    """Takes the file's text in order. Where that is valid as it is, it stays as it is."""

    def __init__(self) -> None:
        self._declared: dict[str, None] = {}  # all that documents declare, the first one first
        self._fields = ""  # of the current document
        self._kept: set[str] = set()
        self._issued: dict[str, int] = {}  # the highest number after each prefix
        self._first_sentences: set[str] = set()
        self._repeated: str | None = None

    def next_part(self, text: str) -> str:
        return "".join(map(self._document, _DOCUMENT.split(text)))

    def warnings(self) -> Iterator[str]:
        if len(self._declared) > 1:
            kinds = " and ".join(list(self._declared)[:2])
            yield f"the documents declare both {kinds}; other tools will read all by the first"
        if self._repeated:
            cause = f"two documents have the sent_id {quoted(self._repeated)}"
            yield f"{cause}, which validators refuse; give the documents different names"

    def _document(self, text: str) -> str:
        if sentence := _SENTENCE_ID.search(text):
            if sentence[1] in self._first_sentences:
                self._repeated = self._repeated or sentence[1]
            self._first_sentences.add(sentence[1])
        if declaration := corefud.DECLARATION.search(text):
            self._fields = own = declaration[1]
            first = next(iter(self._declared), own)
            if own != first and {own, first} == {*corefud.WRITTEN_FIELDS.values()}:
                text = text[: declaration.start(1)] + first + text[declaration.end(1) :]
                self._fields = first
            self._declared[self._fields] = None
        return self._with_new_ids(text) if self._fields.startswith("eid-etype") else text

    def _with_new_ids(self, text: str) -> str:
        ids = dict.fromkeys(
            id for _, value in _ATTRIBUTE.findall(text) for id in _ID.findall(value)
        )
        if not any(map(self._is_taken, ids)):
            self._kept.update(ids)
            return text
        new = {id: self._issue(id.rstrip("0123456789")) for id in ids}

        def renamed(attribute: re.Match[str]) -> str:
            pattern = _ID if attribute.re is _ATTRIBUTE else _RELATED_ID
            return f"{attribute[1]}={pattern.sub(lambda id: new.get(id[0], id[0]), attribute[2])}"

        text = _ATTRIBUTE.sub(renamed, text)
        return _RELATION.sub(renamed, text) if "Bridge=" in text or "SplitAnte=" in text else text

    def _is_taken(self, id: str) -> bool:
        prefix = id.rstrip("0123456789")
        number = int(id[len(prefix) :][:18] or 0)
        return id in self._kept or 0 < number <= self._issued.get(prefix, 0)

    def _issue(self, prefix: str) -> str:
        numbers = count(self._issued.get(prefix, 0) + 1)
        self._issued[prefix] = next(n for n in numbers if f"{prefix}{n}" not in self._kept)
        return f"{prefix}{self._issued[prefix]}"
