"""A night's outcome as Markdown and as JUnit XML."""

import re
from collections import Counter
from xml.etree import ElementTree

from coref_lib.metrics.table import p_value, percent
from coref_lib.nightly.figures import Figure
from coref_lib.nightly.outcome import Run
from coref_lib.runtime.errors import counted

_SHOWN = 10
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def _plain(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def _escaped(text: str) -> str:
    """Names from the data stay text: no markup, no link, and no mention of a chat's members."""
    return re.sub(r"([\\`*\[\]<>|~&@!]|(?<!\w)_|:(?=//))", r"\\\1", _plain(text))


def _score_line(figure: Figure, run: Run) -> str:
    if figure.value is None or figure.low is None or figure.high is None:
        return f"{figure.set}: the key has no mentions"
    line = f"{figure.set}: CoNLL F1 {percent(figure.value)} "
    line += f"({percent(figure.low)} to {percent(figure.high)})"
    if figure.change is None or figure.p_value is None:
        return line
    changes = run.changes[figure.set]
    line += f", {100 * figure.change:+.2f} against the baseline (p {p_value(figure.p_value)})"
    line += f"; {changes.new:,} new errors, {changes.fixed:,} fixed"
    return line if changes.changed is None else f"{line}, {changes.changed:,} changed"


def _moved(figure: Figure) -> str:
    place = ", ".join(filter(None, (figure.set, figure.slice, figure.name)))
    return f"{place}: {figure.baseline_errors:,} → {counted(figure.errors or 0, 'errors')}"


def markdown(run: Run) -> str:
    if run.error:
        return f"## Coreference: the job broke\n\n{_escaped(run.error)}\n"
    failed = [c for c in run.checks if c.outcome in ("failed", "accepted")]
    outcomes = Counter(check.outcome for check in run.checks)
    gates = ", ".join(f"{count} {outcome}" for outcome, count in sorted(outcomes.items()))
    sections = {
        "": [_score_line(figure, run) for figure in run.conll() if not figure.slice] + run.notes,
        f"{run.status.capitalize()} gates": [f"{check.name}: {check.detail}" for check in failed],
        "More errors": list(map(_moved, run.moved(1))),
        "Fewer errors": list(map(_moved, run.moved(-1))),
    }
    lines = [f"## Coreference: {run.status}", ""]
    lines.append(f"Run {run.id}, baseline {run.baseline or 'none'}. Gates: {gates or 'none set'}.")
    for heading, items in sections.items():
        if items:
            lines += ["", f"**{heading}**", ""] if heading else [""]
            lines += [f"- {_escaped(item)}" for item in items[:_SHOWN]]
            lines += [f"- and {len(items) - _SHOWN} more"] * (len(items) > _SHOWN)
    return "\n".join(lines) + "\n"


def junit(run: Run) -> bytes:
    """A test for the job itself, which is an error if that broke, and one for each check."""
    tags = {"failed": "failure", "skipped": "skipped", "accepted": "skipped"}
    cases = [("the job ran", run.error and "error", run.error or "")]
    cases += [(check.name, tags.get(check.outcome), check.detail) for check in run.checks]
    counts = Counter(tag for _, tag, _ in cases)
    totals = {"tests": len(cases), "failures": counts["failure"], "errors": counts["error"]}
    totals |= {"time": round(sum(run.seconds.values()))}
    attributes = {"name": "coref nightly"} | {name: str(count) for name, count in totals.items()}
    suites = ElementTree.Element("testsuites", attributes)
    # The common schema allows these two on a suite alone.
    attributes |= {"skipped": str(counts["skipped"]), "timestamp": run.started[:19]}
    suite = ElementTree.SubElement(suites, "testsuite", attributes)
    for name, tag, detail in cases:
        case = ElementTree.SubElement(suite, "testcase", classname="coref", name=_plain(name))
        if tag:
            ElementTree.SubElement(case, tag, message=_plain(detail))
        ElementTree.SubElement(case, "system-out").text = _plain(detail)
    ElementTree.indent(suites)
    return ElementTree.tostring(suites, "utf-8", xml_declaration=True)
