"""A YAML file's values, and the line on which each is set."""

import yaml

from coref_lib.formats.utf8 import Utf8File, decode
from coref_lib.runtime.errors import InputError, quoted
from coref_schemas.stored import Json

_LARGEST = 1 << 20

Lines = dict[tuple[str | int, ...], int]


def read_yaml(file: Utf8File) -> tuple[Json, Lines]:
    data, path = b"", file.path
    for block in file.blocks(0):
        data += block
        if len(data) > _LARGEST:
            raise InputError("a config file may have at most 1 MiB", path)
    try:
        text = decode(data)
        lines: Lines = {}
        _note_lines(yaml.compose(text, yaml.SafeLoader), (), lines)
        values = yaml.safe_load(text)
    except InputError as error:
        raise InputError(error.cause, path, error.line) from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise InputError(f"this is not valid YAML: {error.problem}", path, line) from None
    except (yaml.YAMLError, RecursionError, ValueError):
        raise InputError("this is not valid YAML", path) from None
    if not isinstance(values, dict | None):
        raise InputError("expected settings in the form 'name: value'", path, 1)
    return values or {}, lines


def _note_lines(node: yaml.Node | None, where: tuple[str | int, ...], lines: Lines) -> None:
    if len(lines) > 10_000:  # aliases can make a short file stand for a vast one
        raise InputError("the file holds too many settings")
    children: list[tuple[str | int, yaml.Node, yaml.Node]] = []
    if isinstance(node, yaml.MappingNode):
        children = [(str(key.value), key, value) for key, value in node.value]
    elif isinstance(node, yaml.SequenceNode):
        children = [(index, item, item) for index, item in enumerate(node.value)]
    for name, start, child in children:
        if (*where, name) in lines:
            raise InputError(f"{quoted(str(name))} is set twice", line=start.start_mark.line + 1)
        lines[(*where, name)] = start.start_mark.line + 1
        _note_lines(child, (*where, name), lines)
