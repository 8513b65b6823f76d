"""Settings from YAML, flags and keywords, with errors that say where the fault is."""

import difflib
import os
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, get_args

from pydantic import ValidationError

from coref_lib.formats.files import Utf8File, decode
from coref_lib.runtime.errors import InputError, quoted
from coref_schemas import BUNDLED_NAMES
from coref_schemas.model_settings import FineTuning, ModelSettings
from coref_schemas.nightly_settings import Nightly
from coref_schemas.settings import Options, Settings
from coref_schemas.stored import Json

_CORPORA = {"train", "dev", "test", "calibration_inputs", "unlabelled"}
_LARGEST = 1 << 20
Lines = dict[tuple[str | int, ...], int]


def read_settings(file: Utf8File) -> Settings:
    values, lines = read_yaml(file)
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        where = error.errors()[0]["loc"]
        line = next(
            (lines[where[:n]] for n in range(len(where), 0, -1) if where[:n] in lines), None
        )
        raise InputError(_explain(error), file.path, line) from None


def with_flags(values: Json, flags: Mapping[str, object]) -> Settings:
    """A flag that was given wins."""
    given = {name: value for name, value in flags.items() if value not in (None, ())}
    try:
        return Settings.model_validate(values | given)
    except ValidationError as error:
        if (name := "".join(map(str, error.errors()[0]["loc"][:1]))) in given:
            raise InputError(f"--{name.replace('_', '-')}: {_message(error)}") from None
        raise InputError(_explain(error)) from None


def options_from(keywords: Mapping[str, object], **defaults: object) -> Options:
    """Of a call in Python, where None stands for the default."""
    given = {
        name: os.fspath(value) if isinstance(value, os.PathLike) else value
        for name, value in keywords.items()
        if value is not None or name not in Options.model_fields
    }
    try:
        return Options.model_validate(defaults | given)
    except ValidationError as error:
        raise InputError(_explain(error, Options)) from None


def with_paths(settings: Settings, locate: Callable[[str], str]) -> Settings:
    """With `locate` applied to every path that they set."""
    located: Json = {
        name: tuple(map(locate, getattr(settings, name)))
        for name in settings.model_fields_set & _CORPORA
    }
    if settings.nightly:
        located["nightly"] = _nightly_with_paths(settings.nightly, locate)
    for name in settings.model_fields_set & {"from_model", "teacher"}:
        located[name] = _name_or_path(locate, getattr(settings, name))
    for name in ("labels", "names"):
        if path := getattr(settings, name):
            located[name] = locate(path)
    if settings.parser and "/" in settings.parser:
        located["parser"] = locate(settings.parser)
    if "fine_tuning" in settings.model_fields_set:
        located["fine_tuning"] = _fine_tuning_with_paths(settings.fine_tuning, locate)
    if settings.encoder and settings.encoder.startswith((".", "~")):  # a hub's names have a / too
        located["encoder"] = locate(settings.encoder)
    return settings.model_copy(update=located)


def _name_or_path(locate: Callable[[str], str], given: str | None) -> str | None:
    if given is None or (given in BUNDLED_NAMES and not os.path.isfile(locate(given))):
        return given
    return locate(given)


def _fine_tuning_with_paths(tuning: FineTuning, locate: Callable[[str], str]) -> FineTuning:
    further = (c.model_copy(update={"train": tuple(map(locate, c.train))}) for c in tuning.further)
    aside = (c.model_copy(update={"files": tuple(map(locate, c.files))}) for c in tuning.held_out)
    sparse_model = _name_or_path(locate, tuning.sparse_model)
    paths = {"further": tuple(further), "held_out": tuple(aside), "sparse_model": sparse_model}
    return tuning.model_copy(update=paths)


def _nightly_with_paths(nightly: Nightly, locate: Callable[[str], str]) -> Nightly:
    located = partial(_name_or_path, locate)
    given = nightly.candidate
    responses = given.responses and {name: locate(path) for name, path in given.responses.items()}
    paths = {"model": located(given.model), "train": located(given.train), "responses": responses}
    sets = {name: tuple(map(located, key)) for name, key in nightly.sets.items()}
    return nightly.model_copy(update={"sets": sets, "candidate": given.model_copy(update=paths)})


def changed(settings: ModelSettings, changes: Json, source: str) -> ModelSettings:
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
        raise InputError(f"{source}: {_explain(error, ModelSettings)}") from None


def _message(error: ValidationError) -> str:
    return error.errors()[0]["msg"].removeprefix("Value error, ")


def _explain(error: ValidationError, section: Any = Settings) -> str:
    problem = error.errors()[0]
    name = ".".join(map(str, where := problem["loc"]))
    if problem["type"] != "extra_forbidden":
        return f"{name}: {_message(error)}" if name else _message(error)
    for step in (step for step in where[:-1] if isinstance(step, str)):
        annotation = section.model_fields[step].annotation
        section = next(t for t in (annotation, *get_args(annotation)) if hasattr(t, "model_fields"))
    close = difflib.get_close_matches(str(where[-1]), section.model_fields, n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"known: {', '.join(section.model_fields)}"
    return f"there is no setting {quoted(name)}; {hint}"


def read_yaml(file: Utf8File) -> tuple[Json, Lines]:
    import yaml  # most jobs have no config

    path = file.path
    try:
        text = decode(file.whole(_LARGEST, "a config file may have at most 1 MiB"))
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


def _note_lines(node: Any, where: tuple[str | int, ...], lines: Lines) -> None:
    if len(lines) > 10_000:  # aliases can make a short file stand for a vast one
        raise InputError("the file holds too many settings")
    children: list[tuple[str | int, Any, Any]] = []
    if node and node.id == "mapping":
        children = [(str(key.value), key, value) for key, value in node.value]
    elif node and node.id == "sequence":
        children = [(index, item, item) for index, item in enumerate(node.value)]
    for name, start, child in children:
        if (*where, name) in lines:
            raise InputError(f"{quoted(str(name))} is set twice", line=start.start_mark.line + 1)
        lines[(*where, name)] = start.start_mark.line + 1
        _note_lines(child, (*where, name), lines)
