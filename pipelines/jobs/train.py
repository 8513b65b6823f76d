"""`coref train`: a pipeline that stores the examples, then one for each epoch or several."""

from dataclasses import replace

from coref_lib.approaches import approach_for
from coref_lib.models.adapted import AdaptedEncoder
from coref_lib.models.sparse import SparseModel
from coref_lib.syntax.parser import parser_to_use
from coref_schemas.settings import UNDETERMINED, Settings
from coref_schemas.stored import Provenance

from ..io.files import storage
from ..io.outputs.publishing import Publication
from ..io.work.checkpoints import EPOCHS, Checkpoints
from ..io.work.courses import ModelCourse
from ..io.work.progress import say, warn
from ..io.work.unfinished import begun_value, unfinished_work
from ..runners.runner import Runner
from .calibrate import calibrate
from .corpus import store_corpus
from .epochs import begun_with, fit, publish
from .starting_point import ancestor, starting_point
from .train_encoder import train_encoder


def train(
    runner: Runner, out: str, settings: Settings, overwrite: bool = False, resume: bool = False
) -> tuple[Provenance, int]:
    """Also returns how many documents were rejected."""
    start, settings = starting_point(runner, settings)
    if settings.encoder:
        assert not isinstance(start, SparseModel)
        return train_encoder(runner, out, settings, start, overwrite, resume)
    assert not isinstance(start, AdaptedEncoder)
    if settings.model_language == UNDETERMINED:
        warn(["the model will not know its language; name it with --language"])
    approach_for(settings.of_model())
    inputs, dev_inputs = runner.find_inputs(settings.train), runner.find_inputs(settings.dev)
    publication = Publication({(out := runner.reachable(out)): False}, overwrite)
    folder = f"{storage.absolute(out)}.partial"
    used = begun_value(folder, "parser") if resume else None
    settings = settings.model_copy(update={"parser": parser_to_use(settings.parser, used or ())})
    corpus = store_corpus(runner, inputs, settings)
    dev = store_corpus(runner, dev_inputs, settings) if settings.dev else None
    say(corpus.tally.describe())
    of_model = corpus.with_shard_count(settings.of_model())
    begun = begun_with(corpus, dev, of_model) | {"--from": start and start.fingerprint}
    course = ModelCourse(of_model, settings.from_model)
    with publication, unfinished_work(folder, begun, resume, EPOCHS, runner.shared_folder):
        checkpoints = Checkpoints(folder, course)
        fitted = fit(runner, corpus, dev, checkpoints, say)
        provenance = Provenance(
            counts=corpus.tally.counts,
            fingerprint=corpus.fingerprint,
            inputs=inputs.base_names,
            epoch=fitted.epoch,
            dev_conll_f1=fitted.on_dev,
            language=settings.model_language,
        )
        if corpus.tally.parsers:
            provenance.parsers = corpus.tally.parsers
        if start:
            provenance.started_from = ancestor(start, settings, start.known_syntax)
        model = replace(checkpoints.trained(fitted.epoch), training=provenance)
        model = model.with_calibration(calibrate(runner, model, course, corpus, settings))
        return provenance, publish(publication, model.to_bytes(), fitted, corpus, dev)
