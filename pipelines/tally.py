"""What the workers did, as a value that adds."""

import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from coref_lib.errors import InputError, counted, quoted
from pipelines import storage
from pipelines.inputs import Inputs
from pipelines.progress import say
from pipelines.reading import Rejection
from schemas.settings import ModelSettings

REJECTED = "rejected.jsonl"
_SHOWN, _KEPT = 8, 1000


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    products: list[Any] = field(default_factory=list)  # paths and references, in no order
    rejections: list[Rejection] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    not_english: str = ""  # the name of one such document

    def __iadd__(self, other: "Tally") -> "Tally":
        self.counts.update(other.counts)
        self.products += other.products
        self.rejections += other.rejections
        self.warnings = sorted({*self.warnings, *other.warnings})[:_KEPT]
        self.not_english = min(filter(None, (self.not_english, other.not_english)), default="")
        return self

    @property
    def rejected(self) -> list[Rejection]:
        rejected = (rejection for rejection in self.rejections if not rejection.passed_over)
        return sorted(rejected, key=lambda rejection: (rejection.path, rejection.line or 0))

    def check(self, inputs: Inputs, max_rejected: float) -> None:
        """Fail if too much was rejected; otherwise say what was."""
        rejected, done = self.rejected, self.counts["documents"]
        share = f"{len(rejected):,} of {len(rejected) + done:,} documents"
        if rejected and (not done or len(rejected) > max_rejected * (len(rejected) + done)):
            path, line, cause, *_ = rejected[0]
            raise InputError(
                cause + (f" ({share} rejected; see max_rejected)" if rejected[1:] else ""),
                path,
                line,
            )
        warn([f"passed over {r.error()}" for r in self.rejections if r.passed_over])
        if not done:
            raise InputError("there are no documents here", str(inputs))
        warn(self.warnings)
        if count := self.counts["not_english"]:
            which = quoted(self.not_english) + (f" and {count - 1:,} more" if count > 1 else "")
            warn([f"the text of {which} does not look like English, which the models need"])
        if rejected:
            warn([f"rejected {rejection.error()}" for rejection in rejected])
            say(f"warning: {share} were rejected")

    def describe(self) -> str:
        counts = self.counts
        shown = [name for name in ("documents", "words", "mentions", "entities") if name in counts]
        text = ", ".join(counted(counts[name], name) for name in shown)
        if gold := counts["gold_mentions"]:
            text += f" (among them {counts['gold_mentions_found'] / gold:.1%} of the gold ones)"
        return text

    def summary(self) -> dict[str, Any]:
        """For a manifest. Documents read are documents done and documents rejected."""
        counts = dict(sorted(self.counts.items())) | {"rejected": len(self.rejected)}
        return {"counts": counts, "rejected": [r.fields() for r in self.rejected[:_KEPT]]}

    @classmethod
    def of_summary(cls, summary: dict[str, Any]) -> "Tally":
        rejections = [Rejection(**fields) for fields in summary["rejected"]]
        return cls(Counter(summary["counts"]), rejections=rejections)

    def to_json(self) -> str:
        return json.dumps([self.counts, self.rejections, self.warnings, self.not_english])

    @classmethod
    def from_json(cls, text: bytes) -> "Tally":
        counts, rejections, warnings, not_english = json.loads(text)
        return cls(Counter(counts), [], [Rejection(*r) for r in rejections], warnings, not_english)

    def write_rejected(self, path: str) -> None:
        """The dead letters, a line each. A list that an earlier run left there goes."""
        if self.rejected:
            lines = (json.dumps(rejection.fields()) + "\n" for rejection in self.rejected)
            storage.write(path, "".join(lines).encode())
        elif storage.is_file(path) and storage.read(path).startswith(b'{"path": '):
            storage.remove(path)


def warn(messages: list[str]) -> None:
    distinct = sorted(set(messages))
    for message in distinct[:_SHOWN]:
        say(f"warning: {message}")
    if len(distinct) > _SHOWN:
        say(f"warning: and {len(distinct) - _SHOWN:,} more")


def gold_label(settings: ModelSettings) -> str:
    return " with gold mentions" if settings.gold_mentions else ""
