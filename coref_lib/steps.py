"""The one line of steps from documents to results. Every way of resolving text runs this list."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from coref_lib.consolidation.steps import attribute_speech, consolidate_entities
from coref_lib.documents.batches import Step
from coref_lib.documents.document import KnownName
from coref_lib.entities.resolution import describe
from coref_lib.entities.rewriting.edits import NO_CONFIDENCE, UNCALIBRATED
from coref_lib.features.preparation import extract_mentions, without_features
from coref_lib.models.kinds import ModelFile
from coref_lib.models.model import Model, Needs
from coref_lib.models.prediction import link, make_chains
from coref_lib.names.gazetteer import Gazetteer
from coref_lib.runtime.errors import InputError
from coref_lib.runtime.stored_files import ReadFile
from coref_lib.syntax.parser import add_syntax, find_parser, parser_to_use, tokenise_only
from coref_schemas.model_settings import ModelSettings
from coref_schemas.settings import ENGLISH, Options

TOKENISE = Step("Tokenise", tokenise_only)
_FROM_MULTILINGUAL = "one that is trained --from multilingual does"


def resolving_steps(
    file: ModelFile,
    names: Sequence[KnownName] | None = None,
    with_links: bool = False,
    is_of_a_corpus: bool = False,
) -> list[Step]:
    """From records to `Resolution`s, by the file's model and with its options."""
    model, options = file.load(), file.options
    _require_possible(file)
    return [
        *preparing_steps(model, options.parser, file.read),
        *deciding_steps(model, file.load, options, with_links, names),
        Step("Describe", describe, options, is_of_a_corpus),
    ]


def linking_steps(file: ModelFile) -> list[Step]:
    """From records to the model's own arcs, with none of the steps that revise them."""
    _require_possible(file)
    preparing = preparing_steps(file.load(), file.options.parser, file.read)
    return [*preparing, Step("LinkMentions", link, load=file.load)]


def preparing_steps(model: Model, parser: str | None, read: ReadFile) -> list[Step]:
    """From records to all that the model needs."""
    parser = parser_to_use(parser, model.parsers)
    if model.needs == Needs.FEATURES:
        return feature_steps(model.settings, parser, read)
    words = parse_step(parser, read) if is_parsed(model) else TOKENISE
    return [words, Step("GatherEvidence", without_features, model.settings.gold_mentions)]


def deciding_steps(
    model: Model,
    load: Callable[[], Model],
    options: Options,
    with_links: bool = False,
    names: Sequence[KnownName] | None = None,
) -> list[Step]:
    """From what the model needs to records with its chains."""
    steps, is_asked = [Step("LinkMentions", link, load=load)], options.consolidate_entities
    is_wanted = model.language == ENGLISH if is_asked is None else is_asked
    if is_wanted and not _against_consolidation(model):
        asked = bool(is_asked or names), Gazetteer(names) if names else None
        steps.append(Step("ConsolidateEntities", consolidate_entities, *asked))
        steps.append(Step("AttributeSpeech", attribute_speech))
    about = model.settings, model.calibration, with_links, options.with_names
    return [*steps, Step("MakeChains", make_chains, *about)]


def parse_step(parser: str | None, read: ReadFile) -> Step:
    return Step("Parse", add_syntax, load=partial(find_parser, parser, read))


def feature_steps(
    settings: ModelSettings, parser: str | None, read: ReadFile, list_mentions: bool = False
) -> list[Step]:
    extracting = Step("ExtractMentions", extract_mentions, settings, list_mentions)
    return [parse_step(parser, read), extracting]


def is_parsed(model: Model) -> bool:
    """English always is, since the steps after the model read its syntax."""
    return model.needs >= Needs.SYNTAX or model.language == ENGLISH


def _against_consolidation(model: Model) -> str | None:
    if not model.calibration:  # only then does it keep candidates to take a refused link's place
        return "a model with a calibration"
    if model.settings.gold_mentions:
        return "the model's own mentions, and no gold ones"
    return None if is_parsed(model) else "a model for English"


def _require_possible(file: ModelFile) -> None:
    """A step that was asked for by name is never left out in silence."""
    model, options = file.load(), file.options
    if file.as_trained.settings.gold_mentions and not file.gold_mentions:
        cause = (
            "this model needs gold mentions, which raw text lacks; a corpus needs --gold-mentions"
        )
        raise InputError(cause, file.given)
    if options.consolidate_entities and (lack := _against_consolidation(model)):
        raise InputError(f"entity consolidation needs {lack}", file.given)
    if options.names and options.consolidate_entities is False:
        raise InputError("known names need entity consolidation, so do not turn that off")
    if options.names and (lack := _against_consolidation(model)):
        raise InputError(f"known names need {lack}", file.given)
    if options.names and model.language != ENGLISH:
        raise InputError("known names need a model for English", file.given)
    if options.with_names and not model.knows_parts_of_speech:
        cause = "names, and entities across a corpus, need a model that knows parts of speech"
        raise InputError(f"{cause}; {_FROM_MULTILINGUAL}", file.given)
    if options.min_confidence and not model.calibration:
        raise InputError(
            f"{NO_CONFIDENCE}; train it again with --dev, or set the minimum confidence to 0"
        )


def cautions(model: Model, rewrites: bool) -> Iterator[str]:
    """What the results will lack."""
    if not model.calibration:
        yield UNCALIBRATED
    if rewrites and not model.knows_parts_of_speech:
        yield f"the model knows no pronouns, and so rewrites nothing; {_FROM_MULTILINGUAL}"
