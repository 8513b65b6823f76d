"""Everything that a config file or a flag can set."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Paths = Annotated[tuple[str, ...], BeforeValidator(_listed)]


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
    workers: int | None = Field(default=None, ge=1)
    beam: dict[str, str | int | float | bool | list[str]] = Field(default_factory=dict)
    max_rejected: float = Field(default=0.2, ge=0, le=1)

    def of_model(self) -> ModelSettings:
        return ModelSettings(**{name: getattr(self, name) for name in ModelSettings.model_fields})
