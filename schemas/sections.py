"""What settings are made of. Their descriptions become --help and the manual's reference."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

INPUT, MODEL, REWRITING, RUNNING = "Input", "Model", "Rewriting", "Running"  # headings in --help
DISTILLATION = "Distillation"


def flag(default: Any, group: str, value: str | None, help: str, **limits: Any) -> Any:
    """A setting that is a flag too. `value` is what --help shows after its name."""
    about: dict[str, Any] = {"group": group, "metavar": value}
    return Field(default, description=help, json_schema_extra=about, **limits)


def setting(default: Any, help: str, **limits: Any) -> Any:
    """A setting that only a config file can set."""
    return Field(default, description=help, **limits)


def added_setting(default: Any, help: str, **limits: Any) -> Any:
    """Left out where it is as by default, since stored work is known by a hash of its settings."""
    return setting(default, help, exclude_if=lambda value: value == default, **limits)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Paths = Annotated[tuple[str, ...], BeforeValidator(_listed)]


def one_of(*names: str) -> AfterValidator:
    """One of these names, or a plug-in."""

    def check(value: str) -> str:
        if value not in names and ":" not in value:
            choices = f"choose from {', '.join(names)}, or " if names else ""
            raise ValueError(f"{choices}name a plug-in as module:name")
        return value

    return AfterValidator(check)


Plugin = Annotated[str, one_of()]
