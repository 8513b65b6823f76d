"""`coref nightly`: score a candidate, judge it against the baseline, and add it to the history."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain

import pyarrow as pa
import xxhash

from coref_lib.analysis.analyser import Analyser
from coref_lib.analysis.summary import System
from coref_lib.documents.batches import Batch, Step
from coref_lib.metrics.pairing import Paired, Unpaired
from coref_lib.nightly.gates import BASELINE, TONIGHT, Check
from coref_lib.nightly.night import CountedSet, Differences, NightlyDocument, count_night
from coref_lib.nightly.outcome import Fingerprints, Run
from coref_lib.runtime import plugins
from coref_lib.runtime.errors import InputError, counted
from coref_lib.runtime.stored_files import fingerprint
from coref_schemas import VERSION
from coref_schemas.nightly_settings import Candidate
from coref_schemas.records import NIGHTLY_DOCUMENTS
from coref_schemas.settings import Options, Settings

from ..io.files import storage
from ..io.files.json_values import MANIFEST, read_manifest, values_in, write_value
from ..io.files.tables import write_table
from ..io.inputs.config import load_settings
from ..io.inputs.finding import find_inputs
from ..io.outputs.nightly_history import History, new_run
from ..io.pairs.references import decisions_in
from ..runners.runner import Runner
from .analyze import analyze
from .evaluation import evaluate, pair_documents

# Trees that need nothing but chains, so that every kind of candidate is measured alike.
_TREES = {"recall_tree": "accessibility", "precision_tree": "distance"}
_DASHBOARD = "../../../../../index.html"  # from runs/ID/sets/NAME/report/


class _Evaluation:
    def __init__(self, runner: Runner, history: History, run: Run, settings: Settings) -> None:
        assert settings.nightly is not None
        self.runner, self.history, self.run = runner, history, run
        self.settings, self.plan = settings.model_copy(update=_TREES), settings.nightly
        self.baseline = history.baseline(self.plan.baseline)
        self.model: str | None = None  # tonight's, unless the candidate is responses
        self.documents: list[str] = []  # for each set, the path of a table of their counts
        self.unusable: list[Check] = []  # failures that cannot be accepted
        run.baseline = self.baseline.id if self.baseline else None
        run.fingerprints = Fingerprints(
            VERSION,
            fingerprint(settings.model_dump(mode="json", exclude={"beam", "workers"})),
            f"singletons:{settings.singletons}|match:{settings.match}",
        )
        if not self.baseline:
            run.notes.append("There is no baseline yet, so only floors were checked.")

    @contextmanager
    def _timed(self, stage: str) -> Iterator[None]:
        began = time.monotonic()
        yield
        self.run.seconds[stage] = round(time.monotonic() - began, 2)

    def _path(self, name: str, part: str) -> str:
        return storage.join(self.history.workplace(self.run), "sets", name, part)

    def gather_responses(self) -> dict[str, Check]:
        """For each set, whether it has a response that can be judged."""
        given, checks = self.plan.candidate, {}
        if given.responses:
            age = given.max_age_hours
            for name, path in given.responses.items():
                checks[name] = _copy_response(name, path, age, self._path(name, "response"))
            return checks
        with self._timed("model"):
            folder = self.history.workplace(self.run)
            found = _model_of(self.runner, given, folder)
            self.model, self.run.fingerprints.model = found
        for name, key in self.plan.sets.items():
            with self._timed(f"resolving {name}"):
                out = self._path(name, "response")
                checks[name] = _resolve_set(self.runner, name, key, self.model, out, self.settings)
        return checks

    def judge(self, name: str) -> None:
        run, baseline = self.run, self.baseline
        systems = [System(TONIGHT, self._path(name, "response"), model=self.model)]
        with self._timed(f"scoring {name}"):
            measured, unpaired = _count_set(self.runner, name, systems, self.settings)
            run.fingerprints.data[name] = measured.data
            if baseline and (obstacle := run.obstacle(baseline, name)):
                run.notes.append(f"{name}: the runs cannot be compared, since {obstacle}.")
            elif baseline:
                earlier = self.history / f"runs/{baseline.id}/sets/{name}/response"
                systems.insert(0, System(BASELINE, earlier))
                measured, unpaired = _count_set(self.runner, name, systems, self.settings)
        run.figures += measured.figures
        self.documents.append(measured.documents)
        for each in unpaired:
            if each.are_missing:
                self.unusable.append(
                    Check(f"{name}: the response must be complete", "failed", f"it {each}")
                )
            else:
                run.notes.append(f"{name}: the response {each}.")
        run.check_gates(self.plan, name, measured.fields, baseline)
        with self._timed(f"reporting {name}"):
            key, out = self.plan.sets[name], self._path(name, "report")
            changed = [example.error.document for example in measured.differences.in_order()]
            report = analyze(
                *(self.runner, key, systems, out, self.settings, measured.fields),
                preferred=changed,
                dashboard=_DASHBOARD,
            )
        if systems[1:]:
            run.changes[name] = measured.differences.linked_to(report.pages)


def nightly(runner: Runner, out: str, settings: Settings, accept: bool = False) -> Run:
    if (plan := settings.nightly) is None:
        raise InputError("the config must have a section 'nightly', with 'sets' and 'candidate'")
    history, run = History(runner.reachable(out)), new_run()
    try:
        evaluation = _Evaluation(runner, history, run, settings)
        for name, check in evaluation.gather_responses().items():
            if check.outcome == "failed":
                evaluation.unusable.append(check)
            else:
                run.checks.append(check)
                evaluation.judge(name)
        run.decide(plan, evaluation.unusable, accept)
        history.record(run, evaluation.documents)
    except BaseException:
        with suppress(OSError):
            storage.remove(history.workplace(run))
        raise
    following = history.baseline(None)
    history.prune(plan.keep, {run.id, run.baseline, following.id if following else None})
    history.show_latest()
    return run


def _count_batch(
    batch: Batch[Paired], analyser: Analyser, fields: list[str], scratch: str
) -> Batch[Differences]:
    done = batch.map(lambda paired: count_night(analyser.examine(paired), fields))
    write_value(f"{scratch}/rows/{batch.name}", [document for document, _ in done.items])
    return done.holding([differences for _, differences in done.items])


def _count_set(
    runner: Runner, name: str, systems: Sequence[System], settings: Settings
) -> tuple[CountedSet, list[Unpaired]]:
    """The systems are the baseline, if there is one, and then tonight's, whose gaps are listed."""
    assert settings.nightly is not None
    scratch = runner.scratch("night")

    def conclude(total: Differences) -> CountedSet:
        parts = values_in(f"{scratch}/rows", list[NightlyDocument])
        found = sorted(chain.from_iterable(parts), key=lambda it: it.systems[0].document)
        rows = [{"set": name} | document.systems[-1]._asdict() for document in found]
        write_table(pa.Table.from_pylist(rows, NIGHTLY_DOCUMENTS), path := f"{scratch}/table")
        return CountedSet.of(name, found, total, path, settings.seed)

    sides = settings.nightly.sets[name], *([system.response] for system in systems)
    pairing = pair_documents(runner, list(map(runner.find_inputs, sides)))
    analyser = Analyser({system.name: None for system in systems}, settings)
    counting = Step("CountErrors", _count_batch, analyser, settings.nightly.fields, scratch)
    unpaired = [each for each in pairing.unpaired if each.response == len(systems) - 1]
    return evaluate(runner, pairing, counting, Differences, conclude, CountedSet), unpaired


def _model_of(runner: Runner, candidate: Candidate, folder: str) -> tuple[str | None, str]:
    """The model's path or name, and a fingerprint of its file."""
    path = candidate.model
    if candidate.train:
        from .train import train

        settings = load_settings(candidate.train)
        if not settings.train:
            raise InputError("a training config must set 'train'", candidate.train)
        plugins.require_allowed(settings.plugin_names(), runner.plugins)
        train(runner, path := storage.join(folder, "model.coref"), settings)
    return path, xxhash.xxh3_64_hexdigest(runner.model_file(path, Options()).content())


def _resolve_set(
    runner: Runner, name: str, key: tuple[str, ...], model: str | None, out: str, settings: Settings
) -> Check:
    from ..io.outputs.destinations import Destinations
    from .predict import predict

    tally = predict(runner, key, Destinations(out), model, settings)
    title = f"{name}: every document resolved"
    if tally.rejected:
        first = tally.first_rejected[0].error()
        detail = f"{counted(tally.rejected, 'documents')} rejected, such as {first}"
        return Check(title, "failed", detail)
    return Check(title, "passed", "none was rejected")


def _copy_response(name: str, path: str, max_age_hours: float | None, out: str) -> Check:
    """The copy lets a later night show which errors are new."""
    title = f"{name}: the response must {'be recent' if max_age_hours else 'exist'}"
    try:
        pieces = (piece for split in find_inputs([path]).splits for piece in split.pieces)
        files = [storage.files_at(found)[0] for found in dict.fromkeys(p.path for p in pieces)]
    except InputError as error:
        return Check(title, "failed", str(error))
    oldest = min(files, key=lambda file: file.modified)
    hours = (time.time() - oldest.modified) / 3600
    detail = f"{oldest.path} is {max(hours, 0):.1f} hours old"
    if max_age_hours and hours > max_age_hours:
        return Check(title, "failed", f"{detail}, and {max_age_hours:g} are allowed")
    for name, source in _names_of_copies(path, files).items():
        storage.concatenate([source], storage.join(out, name))
    return Check(title, "passed", detail)


def _names_of_copies(path: str, files: list[storage.File]) -> dict[str, str]:
    """A folder that `predict` wrote stays whole, so that the report has its decisions."""
    if decisions_in(path) and (manifest := read_manifest(path)):
        return {name: storage.join(path, name) for name in (*manifest.files, MANIFEST)}
    return {f"{n:05d}/{os.path.basename(file.path)}": file.path for n, file in enumerate(files)}
