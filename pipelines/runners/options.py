"""Beam's own flags. Beam is imported only if one of them is in use."""

import argparse
from collections.abc import Mapping
from typing import Any

from coref_lib.runtime.errors import InputError, quoted

BeamOptions = dict[str, Any]  # by Beam's own names
_LISTS_OF_NAMED_VALUES = "environment_options", "experiments"


def as_flags(settings: Mapping[str, Any]) -> list[str]:
    """The `beam` section of a config, in the form that the command line gives."""
    if not settings:
        return []
    from ..beam_internals import takes_value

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


def parse(flags: list[str]) -> BeamOptions:
    """The options that these flags set."""
    if not flags:
        return {}
    from ..beam_internals import flag_parser

    try:
        given, defaults = (vars(flag_parser().parse_args(each)) for each in (flags, []))
    except argparse.ArgumentError as error:
        raise InputError(str(error)) from None
    options = {name: value for name, value in given.items() if value != defaults[name]}
    # Beam would take the first of a name, which is the config's and not the command line's.
    for name in options.keys() & _LISTS_OF_NAMED_VALUES:
        options[name] = list({item.partition("=")[0]: item for item in options[name]}.values())
    return options


def runner_name(options: Mapping[str, Any]) -> str:
    return options.get("runner", "direct").rpartition(".")[2].lower().removesuffix("runner")
