"""The section `nightly` of a config."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from .sections import (
    Paths,
    Section,
    setting,
)

SetName = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,59}$")]  # it names a folder
Percentage = Annotated[float, Field(ge=0, le=100)]
Metric = Literal["conll", "mentions", "muc", "bcub", "ceafm", "ceafe", "blanc", "lea"]
Category = Literal["both name", "mixed", "both noun", "I/you/we", "he/she", "it/they", "misc"]


class Candidate(Section):
    model: str | None = setting(None, "A bundled model's name, or a model's file.")
    train: str | None = setting(None, "A config file from which to train a model each night.")
    responses: dict[SetName, str] | None = setting(
        None, "For each test set, the output of another system."
    )
    max_age_hours: float | None = setting(
        None, "Fail if those responses are older than this.", gt=0
    )

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if sum(given is not None for given in (self.model, self.train, self.responses)) != 1:
            raise ValueError("give exactly one of model, train and responses")
        if self.max_age_hours and self.responses is None:
            raise ValueError("max_age_hours is for responses")
        return self


class Gate(Section):
    metric: Metric | None = setting(None, "The metric to check. By default conll.")
    category: Category | None = setting(
        None, "Instead of a metric, check the share of right links in this category."
    )
    measure: Literal["recall", "precision", "f1"] = setting("f1", "Which of its figures to check.")
    set: SetName | None = setting(None, "Check only this test set.")
    slice: str | None = setting(
        None,
        "Check one slice, as in `genre=news`, or each slice of a field, as in `genre`. A missing "
        "or empty slice fails.",
    )
    floor: Percentage | None = setting(None, "The lowest percentage that passes.")
    max_drop: Percentage | None = setting(
        None, "The largest drop from the baseline that passes, in percentage points."
    )
    significant: bool = setting(
        False,
        "Fail a larger drop only if p < 0.05. With fewer than six documents, the drop alone "
        "decides.",
    )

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
    """Figures in it are percentages."""

    sets: dict[SetName, Annotated[Paths, Field(min_length=1)]] = setting(
        ..., "The test sets: a name for each, with its annotated files.", min_length=1
    )
    candidate: Candidate = setting(
        ..., "What to evaluate: one of `model`, `train` and `responses`."
    )
    slices: Paths = setting((), "Metadata fields, such as `genre`, to break the scores down by.")
    gates: tuple[Gate, ...] = setting((), "A list of conditions that a run must meet.")
    baseline: str | None = setting(
        None, "The name of a run to compare with. By default the last that passed or was accepted."
    )
    keep: int | None = setting(
        None,
        "How many of the latest runs to keep. The baseline is always kept. By default all.",
        ge=1,
    )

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
