"""A function's results by their argument, where a call for each word would be too slow."""

from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")


class Memo(dict[str, Value]):
    """`map(memo.__getitem__, words)` runs no Python for a word that it has seen."""

    def __init__(self, function: Callable[[str], Value], most: int = 1 << 19) -> None:
        self._function, self._most = function, most

    def __missing__(self, key: str) -> Value:
        if len(self) > self._most:
            self.clear()
        value = self[key] = self._function(key)
        return value
