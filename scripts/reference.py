"""Writes the parts of docs/reference/ that come from the code: python -m scripts.reference

Each stands between `<!-- generated: FUNCTION ARGUMENTS -->` and `<!-- end -->`.
"""

import dataclasses
import inspect
import re
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import click
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from coref_lib.documents import limits
from coref_pipelines.cli.main import coref
from coref_schemas.settings import Options, Settings

PAGES = sorted((Path(__file__).parents[1] / "docs/reference").glob("*.md"))
_PART = re.compile(r"(<!-- generated: (.*?) -->\n).*?(<!-- end -->)", re.S)


def _table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [header := [*header], ["---"] * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(it.replace("|", "\\|") for it in row) + " |" for row in lines
    )


def _listed(names: Iterable[object]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _prose(text: str) -> str:
    """Help is plain text, in which a flag is not marked as code."""
    text = re.sub(r" \[\S*x\S*\]$", "", " ".join(text.split()))  # click's range of a number
    text = re.sub(r"\[default: (.*)\]", r"Default: \1.", text)
    return re.sub(r"(?<![`\w])--[a-z][\w-]*", r"`\g<0>`", text)


def _flags(name: str) -> list[tuple[str, str, str]]:
    """Each of a command's flags: its name, how it is used, and its help."""
    context = click.Context(command := coref.commands[name])
    options = (it for it in command.get_params(context) if isinstance(it, click.Option))
    records = (
        (it.opts[0], *it.get_help_record(context))
        for it in options
        if it.opts[-1] not in ("-h", "--help")
    )
    return [
        (flag, f"`{use}`", _prose(help.replace("[required]", "Required.")))
        for flag, use, help in records
    ]


def _shared_flags() -> list[tuple[str, str, str]]:
    return [flag for flag in _flags("score") if flag in _flags("run")]


def shared_flags() -> str:
    return _table(["Flag", "Meaning"], (flag[1:] for flag in _shared_flags()))


def commands() -> str:
    """A flag is described under the first command that has it."""
    described, parts = set(_shared_flags()), []
    for name, command in coref.commands.items():
        usage = " ".join(command.collect_usage_pieces(click.Context(command)))
        parts += [f"## {name}", f"```\ncoref {name} {usage}\n```"]
        parts += map(_prose, inspect.cleandoc(command.help).split("\n\n"))
        own = [flag for flag in _flags(name) if flag not in _shared_flags()]
        new = [flag[1:] for flag in own if flag not in described or flag[0] == "--out"]
        parts.append(_table(["Flag", "Meaning"], new))
        if known := [flag[0] for flag in own if flag[1:] not in new]:
            parts.append(f"It also takes these flags, described above: {_listed(known)}.")
        described.update(own)
    return "\n\n".join(parts)


def _is_flag(name: str) -> bool:
    return any(
        it.json_schema_extra
        for it in (Settings.model_fields[name], Options.model_fields.get(name))
        if it
    )


def settings_with_flags() -> str:
    return _listed(sorted(filter(_is_flag, Settings.model_fields))) + "."


def options() -> str:
    return _listed(Options.model_fields) + "."


def _parts_of(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from _parts_of(argument)


def _setting_rows(name: str, field: FieldInfo) -> Iterator[list[str]]:
    parts, help = [*_parts_of(field.annotation)], field.description
    if choices := [it for part in parts if get_origin(part) is Literal for it in get_args(part)]:
        help += f" Values: {_listed(choices)}." * isinstance(choices[0], str)
    if isinstance(field.default, str | int | float):
        help += f" Default: {str(field.default).lower()}."
    yield [f"`{name}`", help + " Required." * field.is_required()]
    for section in (it for it in parts if inspect.isclass(it) and issubclass(it, BaseModel)):
        for inner, own in section.model_fields.items():
            yield from _setting_rows(f"{name}.{inner}", own)


def settings(*sections: str) -> str:
    """Those of some sections, or else those outside any section that have no flag."""
    rows = {
        name: [*_setting_rows(name, field)]
        for name, field in Settings.model_fields.items()
        if not _is_flag(name)
    }
    chosen = [rows[name][1:] for name in sections] or [it for it in rows.values() if len(it) == 1]
    return _table(["Setting", "Meaning"], (row for each in chosen for row in each))


def _call(name: str, function: Any) -> str:
    signature = inspect.signature(function)
    given = (it for it in signature.parameters.values() if it.name != "self")
    bare = [it.replace(annotation=it.empty) for it in given]
    return f"{name}{inspect.Signature(bare)}"


def _described(name: str, thing: Any) -> Iterator[list[str]]:
    help = _prose(thing.__doc__)
    if not inspect.isclass(thing):
        yield [f"`{_call(name, thing)}`", help]
        return
    is_data = dataclasses.is_dataclass(thing)
    fields = (
        [it.name for it in dataclasses.fields(thing)] if is_data else getattr(thing, "_fields", ())
    )
    if fields := [it for it in fields if not it.startswith("_")]:
        yield [f"`{name}`", f"{help} Fields: {_listed(fields)}."]
    elif issubclass(thing, Exception) or "load" in vars(thing):
        yield [f"`{name}`", help]
    else:
        is_ours = thing.__init__.__module__.startswith("coref")
        yield [f"`{_call(name, thing.__init__)}`" if is_ours else f"`{name}()`", help]
    for member, value in vars(thing).items():
        if member.startswith("_") or member in fields or not value.__doc__ or member == "expand":
            continue
        is_property = isinstance(value, property)
        shown = member if is_property else _call(member, getattr(thing, member))
        yield [f"`{name}.{shown}`", _prose(value.__doc__)]


def api(module_name: str, *names: str) -> str:
    module = import_module(module_name)
    rows = (row for name in names for row in _described(name, getattr(module, name)))
    return _table(["Name", "Meaning"], rows)


def input_limits() -> str:
    return _table(
        ["What", "At most"],
        [
            [
                "A document, after decompression, and a file that is one JSON array",
                f"{limits.DOCUMENT_BYTES >> 20} MiB",
            ],
            ["Words in a document", f"{limits.DOCUMENT_WORDS:,}"],
            ["Characters of raw text in a document", f"{limits.TEXT_CHARACTERS:,}"],
            [
                f"Expansion of a compressed file beyond {limits.EXPANDED_BYTES >> 20} MiB",
                f"{limits.EXPANSION} times",
            ],
            [
                "A PDF, e-mail or office file, also when unpacked",
                f"{limits.CONVERTED_BYTES >> 20} MiB",
            ],
            ["Characters in a line of CoNLL", f"{limits.COLUMN_LINE_CHARACTERS:,}"],
            ["Depth of a syntax tree", f"{limits.TREE_DEPTH:,}"],
            ["Rows in the table of `--names`", f"{limits.KNOWN_NAMES:,}"],
        ],
    )


_PARTS = shared_flags, commands, settings_with_flags, options, settings, api, input_limits


def up_to_date(page: str) -> str:
    def generated(part: re.Match[str]) -> str:
        name, *arguments = part[2].split()
        (function,) = (it for it in _PARTS if it.__name__ == name)
        return f"{part[1]}\n{function(*arguments)}\n\n{part[3]}"

    return _PART.sub(generated, page)


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(up_to_date(path.read_text(encoding="utf-8")), encoding="utf-8")
