"""Everything that a config file or a flag can set."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Paths = Annotated[tuple[str, ...], BeforeValidator(_listed)]


def one_of(*names: str) -> AfterValidator:
    """One of these names, or a plug-in."""

    def check(value: str) -> str:
        if value not in names and ":" not in value:
            raise ValueError(f"choose from {', '.join(names)}, or name a plug-in as module:name")
        return value

    return AfterValidator(check)


class Cost(Section):
    """The cost of each kind of wrong decision in training, against updates of size 1."""

    false_new: float = Field(default=200, ge=0)
    wrong_link: float = Field(default=100, ge=0)


class ModelSettings(Section):
    """What a model depends on, besides its data."""

    approach: str = "ranking-latent"
    features: Literal["classic"] = "classic"
    cost: Cost = Cost()
    window: int | None = Field(default=None, ge=1)
    hash_bits: int = Field(default=22, ge=10, le=26)
    epochs: int = Field(default=5, ge=1)
    shards: int | None = Field(default=None, ge=1)
    seed: int = Field(default=0, ge=0, lt=2**63)


class Settings(ModelSettings):
    """A job's settings: those of the model, then the corpora and how to run."""

    train: Paths = ()
    dev: Paths = ()
    test: Paths = ()
    singletons: Literal["keep", "drop"] = "keep"
    match: Literal["exact", "head"] = "exact"
    recall_tree: Annotated[str, one_of("scores", "accessibility", "distance")] = "scores"
    precision_tree: Annotated[str, one_of("links", "scores", "accessibility", "distance")] = "links"
    pages: int = Field(default=100, ge=1, le=2000)
    workers: int | None = Field(default=None, ge=1)
    beam: dict[str, str | int | float | bool | list[str]] = Field(default_factory=dict)
    max_rejected: float = Field(default=0.2, ge=0, le=1)

    def plugin_names(self) -> list[str]:
        """The settings that may name a plug-in."""
        return [self.recall_tree, self.precision_tree]

    def of_model(self) -> ModelSettings:
        return ModelSettings(**{name: getattr(self, name) for name in ModelSettings.model_fields})
