"""The parser that a job names, which may be a file in an object store."""

from functools import cache

from coref_lib.runtime.errors import InputError
from coref_lib.syntax.builtin_parser import BuiltinParser
from coref_lib.syntax.parser import Parser, find_parser

from ..files import storage


def _read(path: str) -> bytes:
    if not storage.is_file(path):
        raise InputError("no such parser file", path)
    return storage.read(path)


@cache
def _remote(path: str) -> Parser:
    return BuiltinParser(path, _read)


def parser_named(given: str | None) -> Parser:
    return _remote(given) if given and storage.is_remote(given) else find_parser(given)
