"""The parser that a job names, which may be a file in an object store."""

from functools import cache

from coref_lib.syntax.builtin_parser import BuiltinParser
from coref_lib.syntax.parser import Parser, find_parser

from ..files import storage


@cache
def _remote(path: str) -> Parser:
    return BuiltinParser(path, storage.read)


def parser_named(given: str | None) -> Parser:
    return _remote(given) if given and storage.is_remote(given) else find_parser(given)
