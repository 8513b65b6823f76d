"""Beam's own flags. Beam is imported only if one of them is in use."""

import argparse
from collections.abc import Mapping
from functools import cache
from typing import Any

from coref_lib.errors import InputError, quoted


@cache
def _parser() -> argparse.ArgumentParser:
    from apache_beam.options.pipeline_options import PipelineOptions, _BeamArgumentParser

    parser = _BeamArgumentParser(allow_abbrev=False, add_help=False, exit_on_error=False)
    for options in {str(cls): cls for cls in PipelineOptions.__subclasses__()}.values():
        options._add_argparse_args(parser)
    return parser


def takes_value(flag: str) -> bool | None:
    """Whether one of Beam's flags is followed by a value; None if Beam has no such flag."""
    action = _parser()._option_string_actions.get(flag)
    return None if action is None else action.nargs != 0


def as_flags(settings: Mapping[str, Any]) -> list[str]:
    """The `beam` section of a config, in the form that the command line gives."""
    flags = []
    for name, value in settings.items():
        has_value = takes_value(f"--{name}")
        if has_value is None:
            raise InputError(f"beam: Beam has no option {quoted(name)}")
        if has_value:
            flags += [
                f"--{name}={item}" for item in (value if isinstance(value, list) else [value])
            ]
        elif value:
            flags.append(f"--{name}")
    return flags


def parse(flags: list[str]) -> dict[str, Any]:
    """The options that these flags set."""
    if not flags:
        return {}
    try:
        given, defaults = vars(_parser().parse_args(flags)), vars(_parser().parse_args([]))
    except argparse.ArgumentError as error:
        raise InputError(str(error)) from None
    return {name: value for name, value in given.items() if value != defaults[name]}


def runner_name(options: Mapping[str, Any]) -> str:
    return options.get("runner", "direct").rpartition(".")[2].lower().removesuffix("runner")
