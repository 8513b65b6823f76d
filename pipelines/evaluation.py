"""Measuring responses against a key, document by document, and adding up the results."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from coref_lib.document import Coreference, Record
from coref_lib.errors import InputError, quoted
from coref_lib.pairing import pair_names
from coref_lib.words import on_key_words
from pipelines.inputs import LARGEST_SPLIT, Inputs
from pipelines.progress import Progress, progress_bar
from pipelines.references import Reader, Reference, index_split, require_distinct
from pipelines.runners.runner import Runner, mode_for
from pipelines.tally import Tally

Total = TypeVar("Total")
Row = list[Reference | None]  # a key document, then each response's
Pairs = Iterator[tuple[Record, list[Record]]]
Measure = Callable[[int, Pairs], Total]  # takes a task's number and its documents

# Up to this much text, Beam would take longer to start than the whole evaluation does.
IN_PROCESS = 32 << 20


def add_up(
    runner: Runner, work: Callable[[Any], Total], tasks: list[Any], zero: type[Total], size: int
) -> Total:
    """The sum of `work` over the tasks: here if they are small, otherwise as a Beam combine."""
    if size <= IN_PROCESS and not runner.was_named:
        total: Any = zero()
        for task in tasks:
            total += work(task)
        return total
    import apache_beam as beam

    from pipelines.transforms.stages import AddUp, Deal

    def build(pipeline: Any) -> Any:
        results = pipeline | Deal(runner.store(tasks)) | "Work" >> beam.Map(work)
        return results | beam.CombineGlobally(AddUp(zero))

    return runner.compute(build, mode_for(size))


def index(runner: Runner, inputs: Inputs) -> list[Reference]:
    work = partial(index_split, scratch=runner.scratch("plain"))
    # Finding names is some thirty times as quick as parsing.
    tally = add_up(runner, work, inputs.splits, Tally, inputs.size // 30)
    tally.check(inputs, max_rejected=0)
    references = sorted(tally.products, key=lambda reference: reference.order)
    require_distinct(references)
    return references


def _some(references: Sequence[Reference]) -> str:
    names = ", ".join(quoted(reference.id) for reference in references[:5])
    return names + (f" and {len(references) - 5:,} more" if references[5:] else "")


def _responses_to(
    key: list[Reference], response: list[Reference], name: str, warnings: list[str]
) -> Row:
    pairs = pair_names(*([(r.name, r.part) for r in side] for side in (key, response)))
    if not pairs:
        cause = f"none of its documents ({_some(response[:2])}) is in the key ({_some(key[:2])})"
        raise InputError(cause, name)
    if missing := [reference for k, reference in enumerate(key) if k not in pairs]:
        warnings.append(f"{name} lacks {_some(missing)}; counted as having no mentions")
    paired = set(pairs.values())
    if extra := [reference for r, reference in enumerate(response) if r not in paired]:
        warnings.append(f"{name} has {_some(extra)}, which the key lacks; not scored")
    return [response[pairs[k]] if k in pairs else None for k in range(len(key))]


def _read_pairs(rows: list[Row], progress: Progress) -> Pairs:
    with ExitStack() as stack:
        key_reader, *readers = (
            stack.enter_context(closing(Reader(is_key=side == 0 and len(rows[0]) > 1)))
            for side in range(len(rows[0]))
        )
        for key_reference, *references in rows:
            assert key_reference is not None
            key, responses = key_reader.read(key_reference), []
            for reader, reference in zip(readers, references, strict=True):
                if reference is None:
                    responses.append(replace(key, coreference=Coreference([])))
                    continue
                response = reader.read(reference)
                try:
                    moved = on_key_words(key.document, response.document, response.coreference)
                except InputError as error:
                    raise reference.error(error.cause) from None
                responses.append(replace(response, coreference=moved))
            yield key, responses
            progress.advance(1)


def _measure_task(task: tuple[int, list[Row]], measure: Measure, progress: Progress) -> Any:
    return measure(task[0], _read_pairs(task[1], progress))


def pair_documents(
    runner: Runner, key: Inputs, responses: Sequence[Inputs]
) -> tuple[list[Row], list[str]]:
    """A row for each key document, and warnings about the documents without a partner."""
    keys = index(runner, key)
    warnings: list[str] = []
    columns = [_responses_to(keys, index(runner, r), str(r), warnings) for r in responses]
    return [list(row) for row in zip(keys, *columns, strict=True)], warnings


def evaluate(runner: Runner, rows: list[Row], measure: Measure, zero: type[Total]) -> Total:
    tasks: list[tuple[int, list[Row]]] = []
    room = size = 0
    for row in rows:
        if room <= 0:
            tasks.append((len(tasks), []))
            room = LARGEST_SPLIT
        tasks[-1][1].append(row)
        row_size = sum(reference.size for reference in row if reference)
        room, size = room - row_size, size + row_size
    with progress_bar("Evaluating", len(rows), "doc", runner.is_local) as progress:
        work = partial(_measure_task, measure=measure, progress=progress)
        return add_up(runner, work, tasks, zero, size)
