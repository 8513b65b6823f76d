"""The settings of a nightly evaluation. Figures in them are percentages."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from .sections import Paths, Section

SetName = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,59}$")]  # it names a folder
Percentage = Annotated[float, Field(ge=0, le=100)]
Metric = Literal["conll", "mentions", "muc", "bcub", "ceafm", "ceafe", "blanc", "lea"]
Category = Literal["both name", "mixed", "both noun", "I/you/we", "he/she", "it/they", "misc"]


class Candidate(Section):
    model: str | None = None  # a file, or one of BUNDLED_NAMES
    train: str | None = None  # a config file
    responses: dict[SetName, str] | None = None
    max_age_hours: float | None = Field(default=None, gt=0)

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if sum(given is not None for given in (self.model, self.train, self.responses)) != 1:
            raise ValueError("give exactly one of model, train and responses")
        if self.max_age_hours and self.responses is None:
            raise ValueError("max_age_hours is for responses")
        return self


class Gate(Section):
    metric: Metric | None = None  # by default conll
    category: Category | None = None
    measure: Literal["recall", "precision", "f1"] = "f1"
    set: SetName | None = None  # by default each
    slice: str | None = None  # FIELD=VALUE, or FIELD for each of its values
    floor: Percentage | None = None
    max_drop: Percentage | None = None
    significant: bool = False

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if self.metric and self.category:
            raise ValueError("give a metric or a category, not both")
        if self.floor is None and self.max_drop is None:
            raise ValueError("a gate needs a floor or a max_drop")
        if self.floor is not None and self.floor < 1:
            raise ValueError("a floor is a percentage, such as 60.5")
        if self.significant and self.max_drop is None:
            raise ValueError("significant needs a max_drop, which may be 0")
        return self

    @property
    def name(self) -> str:
        return self.category or self.metric or "conll"


class Nightly(Section):
    sets: dict[SetName, Annotated[Paths, Field(min_length=1)]] = Field(min_length=1)
    candidate: Candidate
    slices: Paths = ()
    gates: tuple[Gate, ...] = ()
    baseline: str | None = None  # a run to pin
    keep: int | None = Field(default=None, ge=1)

    @model_validator(mode="after")
    def _names_its_sets(self) -> Self:
        responses = self.candidate.responses
        if responses is not None and responses.keys() != self.sets.keys():
            raise ValueError(f"candidate.responses must name exactly: {', '.join(self.sets)}")
        for gate in self.gates:
            if gate.set is not None and gate.set not in self.sets:
                raise ValueError(f"a gate names the set {gate.set!r}, which is not in sets")
        return self

    @property
    def inputs(self) -> list[str | None]:
        keys, given = (path for key in self.sets.values() for path in key), self.candidate
        return [*keys, given.model, given.train, *(given.responses or {}).values()]

    @property
    def fields(self) -> list[str]:
        """The metadata by which documents are sliced."""
        of_gates = (gate.slice.partition("=")[0] for gate in self.gates if gate.slice)
        return list(dict.fromkeys([*self.slices, *of_gates]))
