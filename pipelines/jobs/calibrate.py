"""The last step of training: how often a model is right about documents that it never saw."""

from functools import partial

from coref_lib.learning.folds import Fold
from coref_lib.models.calibration import Observations, fit_calibration, observe
from coref_lib.models.model import Model
from coref_lib.models.sparse import SparseModel
from coref_lib.runtime.errors import InputError
from coref_lib.syntax.parser import add_syntax
from coref_schemas.settings import Settings
from coref_schemas.stored import Calibration

from ..io.inputs.parser_files import parser_named
from ..io.inputs.reading import sample_of
from ..io.outputs.prepared import stored_or_extracted
from ..io.work.checkpoints import Checkpoints
from ..io.work.courses import ModelCourse
from ..io.work.progress import say, warn
from ..runners.runner import Runner
from .corpus import Corpus
from .epochs import fit

_MOST_WORDS = 400_000  # the driver does this, and more would not change the few weights


def calibrate(
    runner: Runner, model: SparseModel, course: ModelCourse, corpus: Corpus, settings: Settings
) -> Calibration | None:
    """On dev if there is one. Otherwise on folds, each judged by a model trained on the rest."""
    if not settings.folds:
        return None
    inputs = runner.find_inputs(settings.dev or settings.calibration_inputs or settings.train)
    folds = [Fold(number, settings.folds) for number in range(settings.folds)]
    judges: dict[Fold, Model] = {Fold(0, 1): model}
    if not settings.dev:
        if any(corpus.examples.without(fold).is_empty() for fold in folds):
            return or_a_warning(None)
        judges = {fold: _trained_without(runner, course, corpus, fold) for fold in folds}
    try:
        seen: list[Observations] = []
        parse = partial(add_syntax, parser=parser_named(settings.parser))
        for parsed in sample_of(inputs.read_by_kernels(), _MOST_WORDS, parse):
            batch = stored_or_extracted(parsed, model.settings)
            for fold, judge in judges.items():
                held_out = [it for it in batch.items if fold.holds(it.record.document.id)]
                seen += observe(batch.holding(held_out), judge)
    except InputError as error:  # such as a parser that only the workers have
        warn([f"the model gives no confidence, since it could not be calibrated: {error}"])
        return None
    return or_a_warning(fit_calibration(seen))


def or_a_warning(calibration: Calibration | None) -> Calibration | None:
    if calibration is None:
        cause = "too little was held out to calibrate it; give more documents, best as --dev"
        warn([f"the model gives no confidence, since {cause}"])
    return calibration


def _trained_without(runner: Runner, course: ModelCourse, corpus: Corpus, fold: Fold) -> Model:
    say(f"Calibrating: fold {fold.number + 1} of {fold.among}")
    checkpoints = Checkpoints(runner.scratch("fold"), course)
    rest = corpus._replace(examples=corpus.examples.without(fold))
    return checkpoints.trained(fit(runner, rest, None, checkpoints, lambda line: None).epoch)
