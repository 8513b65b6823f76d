"""What every subcommand shares: the common flags, Beam's flags and the exit statuses."""

import difflib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from enum import IntEnum
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import click

if TYPE_CHECKING:
    from coref_schemas.settings import Settings

    from ..runners.runner import Runner

INPUTS = click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
_BEAM_FLAGS = "coref.beam_flags"


class Status(IntEnum):
    DONE = 0
    FAILED = 1
    UNUSABLE = 2
    REJECTIONS = 3
    GATE_FAILED = 4


def status_of(rejected: int) -> Status:
    return Status.REJECTIONS if rejected else Status.DONE


class Flag(click.Option):
    def __init__(self, *args: Any, group: str = "Options", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.group = group


option = partial(click.option, cls=Flag)


def _flag_of(name: str, field: Any) -> Flag:
    """Its value is checked with all other settings, and None stands for one not given."""
    flag, about = "--" + name.replace("_", "-"), field.json_schema_extra
    default = (
        "" if field.default is None or field.default is False else f"  [default: {field.default}]"
    )
    both = f"{flag}/--no-{flag[2:]}" if field.annotation == bool | None else flag
    help = field.description + default
    return Flag([both], is_flag=not about["metavar"], default=None, help=help, **about)


class JobCommand(click.Command):
    """`settings` names those that it has as flags. `*` stands for all of `Options`."""

    def __init__(self, *args: Any, settings: str = "", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.epilog = "Apache Beam's options, such as --runner and --temp_location, work too."
        self._settings = [*settings.split(), "encoding", "workers"]
        running = partial(Flag, group="Running")
        self.params += [
            running(
                ["--config"],
                metavar="FILE",
                multiple=True,
                help="Read settings from this YAML file. Flags override it, and a later file "
                "replaces its sections.",
            ),
            running(
                ["--plugin"],
                metavar="MODULE",
                multiple=True,
                help="Allow settings and models to run the code in this Python module.",
            ),
            running(["--overwrite"], is_flag=True, help="Replace the output of an earlier run."),
        ]

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        """Only the command that runs imports the settings, which keeps `coref --help` quick."""
        from coref_schemas.settings import Options, Settings

        known = Settings.model_fields | Options.model_fields
        for given in self._settings:
            names = Options.model_fields if given == "*" else [given]
            self.params += [_flag_of(name, known[name]) for name in names]
        self._settings = []
        return super().get_params(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups = defaultdict(list)
        for param in self.get_params(ctx):
            if record := isinstance(param, click.Option) and param.get_help_record(ctx):
                groups[getattr(param, "group", "Running")].append(record)
        for group in sorted(groups, key=lambda group: group == "Running"):
            with formatter.section(group):
                formatter.write_dl(groups[group])

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Take Beam's flags out first; only Beam knows which of them are followed by a value."""
        known = {f for param in self.get_params(ctx) for f in (*param.opts, *param.secondary_opts)}
        ours: list[str] = []
        beams = ctx.meta[_BEAM_FLAGS] = []
        rest = iter(args)
        for argument in rest:
            flag, equals, _ = argument.partition("=")
            if argument == "--":
                ours += [argument, *rest]
            elif flag in known or not flag.startswith("--"):
                ours.append(argument)
            else:
                from ..beam_internals import takes_value

                if (has_value := takes_value(flag)) is None:
                    close = difflib.get_close_matches(flag, known)
                    raise click.NoSuchOption(flag, possibilities=close, ctx=ctx)
                beams += [argument, next(rest, "")] if has_value and not equals else [argument]
        return super().parse_args(ctx, ours)


class Job(NamedTuple):
    runner: "Runner"
    settings: "Settings"
    overwrite: bool
    configs: tuple[str, ...]

    def guard_inputs(
        self, inputs: Iterable[str | None], *outputs: str, needs_chains: bool | None = None
    ) -> None:
        """Refuse an output that would harm what the job reads. Bundled models have no path."""
        from coref_schemas import BUNDLED_NAMES

        from ..io.outputs.overwrite_guard import guard_inputs

        given = (*inputs, self.settings.parser, self.settings.encoder, self.settings.names)
        paths = (p for p in given if p and (p not in BUNDLED_NAMES or os.path.isfile(p)))
        guard_inputs(paths, outputs, self.configs, needs_chains)

    def alone_in(self, folder: str) -> AbstractContextManager[None]:
        """For a command that keeps the results of several jobs in one folder."""
        from ..io.outputs.folders import check_writable_folder
        from ..io.work.unfinished import alone_in

        check_writable_folder(folder := self.runner.reachable(folder))
        return alone_in(folder)


@contextmanager
def open_job(
    config: tuple[str, ...], overwrite: bool, plugin: tuple[str, ...], **flags: Any
) -> Iterator[Job]:
    from ..io.inputs.config import load_settings
    from ..runners.runner import open_runner

    settings = load_settings(*config, **flags)
    with open_runner(settings, click.get_current_context().meta[_BEAM_FLAGS], plugin) as runner:
        # Settings travel to the workers, and the runner's options may name local files.
        changes: dict[str, Any] = {"beam": {}}
        if settings.parser and os.path.isfile(settings.parser):
            changes["parser"] = runner.reachable(settings.parser)
        if settings.encoder and os.path.isdir(settings.encoder) and not runner.is_local:
            changes["encoder"] = os.path.abspath(settings.encoder)
        yield Job(runner, settings.model_copy(update=changes), overwrite, config)
