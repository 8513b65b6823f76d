"""Settings from a YAML file and from flags."""

import difflib
import os
from collections.abc import Sequence
from typing import Any, get_args

import yaml
from pydantic import ValidationError

from coref_lib.runtime.errors import InputError, quoted
from coref_schemas.nightly import Nightly
from coref_schemas.settings import ModelSettings, Settings

from ..files import decoding, storage

_LARGEST = 1 << 20
_PATH_SETTINGS = ("train", "dev", "test")

Lines = dict[tuple[str | int, ...], int]  # where each setting is in the file


def load_settings(*paths: str, **flags: Any) -> Settings:
    """A flag that was given wins over the files, a later file over an earlier one."""
    merged: dict[str, Any] = {}
    for path in paths:
        settings = _load(path, {})
        given = settings.model_dump(include=settings.model_fields_set, exclude_unset=True)
        merged |= given | {"beam": merged.get("beam", {}) | settings.beam}
    return _load(None, flags, merged)


def _load(path: str | None, flags: dict[str, Any], base: dict[str, Any] | None = None) -> Settings:
    values, lines = read_yaml(path) if path else (base or {}, {})
    flags = {name: value for name, value in flags.items() if value not in (None, ())}
    try:
        settings = Settings.model_validate(values | flags)
    except ValidationError as error:
        problem = error.errors()[0]
        where, message = problem["loc"], problem["msg"].removeprefix("Value error, ")
        if where[0] in flags:
            raise InputError(f"--{str(where[0]).replace('_', '-')}: {message}") from None
        line = next(
            (lines[where[:n]] for n in range(len(where), 0, -1) if where[:n] in lines), None
        )
        raise InputError(_explain(problem["type"], message, where), path, line) from None
    if path is None:
        return settings
    folder = os.path.dirname(storage.absolute(path))
    located: dict[str, Any] = {
        name: tuple(relative_to(folder, given) for given in getattr(settings, name))
        for name in _PATH_SETTINGS
        if name in values
    }
    if setup_file := settings.beam.get("setup_file"):
        located["beam"] = settings.beam | {"setup_file": relative_to(folder, str(setup_file))}
    if settings.nightly:
        located["nightly"] = _nightly_in(folder, settings.nightly)
    if settings.parser and "/" in settings.parser:
        located["parser"] = relative_to(folder, settings.parser)
    return settings.model_copy(update=located)


def _nightly_in(folder: str, nightly: Nightly) -> Nightly:
    def located(path: str | None) -> str | None:
        return path if path in (None, "bundled") else relative_to(folder, str(path))

    given = nightly.candidate
    responses: Any = given.responses and {
        name: relative_to(folder, p) for name, p in given.responses.items()
    }
    paths = {"model": located(given.model), "train": located(given.train), "responses": responses}
    sets = {name: tuple(map(located, key)) for name, key in nightly.sets.items()}
    return nightly.model_copy(update={"sets": sets, "candidate": given.model_copy(update=paths)})


def changed(settings: ModelSettings, changes: dict[str, Any], source: str) -> ModelSettings:
    """The settings with some replaced. A name may reach into a section, as cost.false_new does."""
    values = settings.model_dump()
    for name, value in changes.items():
        section, dot, inner = name.partition(".")
        if dot and isinstance(values.get(section), dict):
            values[section] = values[section] | {inner: value}
        else:
            values[name] = value
    try:
        return ModelSettings.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        message = problem["msg"].removeprefix("Value error, ")
        cause = _explain(problem["type"], message, problem["loc"], ModelSettings)
        raise InputError(f"{source}: {cause}") from None


def relative_to(folder: str, path: str) -> str:
    path = os.path.expanduser(path)
    return path if storage.is_remote(path) or os.path.isabs(path) else storage.join(folder, path)


def _explain(kind: str, message: str, where: Sequence[str | int], section: Any = Settings) -> str:
    name = ".".join(map(str, where))
    if kind != "extra_forbidden":
        return f"{name}: {message}"
    for step in (step for step in where[:-1] if isinstance(step, str)):
        annotation = section.model_fields[step].annotation
        section = next(t for t in (annotation, *get_args(annotation)) if hasattr(t, "model_fields"))
    close = difflib.get_close_matches(str(where[-1]), section.model_fields, n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"known: {', '.join(section.model_fields)}"
    return f"there is no setting {quoted(name)}; {hint}"


def read_yaml(path: str) -> tuple[dict[str, Any], Lines]:
    if not storage.is_file(path):
        raise InputError("no such file", path)
    data = b""
    for block in decoding.blocks(path):
        data += block
        if len(data) > _LARGEST:
            raise InputError("a config file may have at most 1 MiB", path)
    try:
        text = decoding.decode(data)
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
