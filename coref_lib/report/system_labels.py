"""Short labels for systems, which stay distinct however long and alike their names are."""

import re
from collections.abc import Sequence
from itertools import takewhile

_HALF = 10  # of the longest label
_ALIKE = 6  # the characters with which two like names both begin
_WORD = re.compile(r"[^\W_]+|.", re.DOTALL)


def _shared_start(names: Sequence[Sequence[str]]) -> int:
    columns = zip(*names, strict=False) if names[1:] else ()
    return len(list(takewhile(lambda words: len({*words}) == 1, columns)))


def _shortened(name: str, alike: Sequence[str]) -> str:
    """It loses the words that it shares with all that are like it, and then its middle."""
    words, *others = map(_WORD.findall, (name, *alike))
    before = _shared_start([words, *others])
    after = _shared_start([each[before:][::-1] for each in (words, *others)])
    own = "".join(words[before : len(words) - after])
    label = "…" * bool(before) + own + "…" * bool(after) if own else name
    return f"{label[:_HALF]}…{label[-_HALF:]}" if len(label) > 2 * _HALF + 1 else label


def labels_of(names: Sequence[str]) -> dict[str, str]:
    labels = {name: name for name in names}
    for name in (name for name in names if len(name) > 2 * _HALF):
        alike = [other for other in names if other != name and other[:_ALIKE] == name[:_ALIKE]]
        labels[name] = _shortened(name, alike)
    if len({*labels.values()}) < len(names):
        return {name: f"{number}: {labels[name]}" for number, name in enumerate(names, 1)}
    return labels
