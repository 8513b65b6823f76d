import json

import pyarrow.parquet as pq
import pytest

from coref_lib.entities.results import Bounds
from coref_lib.resolver import InputError, Resolver
from tests.corpora import FIXTURES, SAMPLE, unavailable
from tests.entities import judging

CURIE = "Marie Curie moved to Paris in 1891. She studied physics there."
UNCALIBRATED = FIXTURES / "version-1/model.coref"
MODELS = ["fast", "balanced", pytest.param("accurate", marks=pytest.mark.slow)]


def load(request, model, **options):
    if model == "accurate":
        request.getfixturevalue("accurate")
    return Resolver.load(model, **options)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("own", [True, False])
def test_no_case_is_damaged_and_many_are_rewritten(request, model, own):
    path = (
        judging.OWN_CASES
        if own
        else request.getfixturevalue("corpora").parent / "cases/rewriting.jsonl"
    )
    if not path.exists():
        unavailable("cases/rewriting.jsonl is not beside the corpora")
    cases = judging.rows_of(path)
    bolder = load(request, model, min_confidence=0.7)  # than any model's own default
    results = list(bolder.resolve_many(case["text"] for case in cases))
    pairs = zip(cases, results, strict=True)
    assert [r.resolved_text for c, r in pairs if not judging.is_allowed(c, r.resolved_text)] == []
    assert sum(bool(result.edits) for result in results) >= len(cases) * (0.25 if own else 0.5)


@pytest.mark.parametrize(("model", "least"), [("fast", 0.8), ("balanced", 0.9)])
def test_each_model_has_its_own_least_confidence(model, least):
    texts = [case["text"] for case in judging.rows_of(judging.OWN_CASES)]

    def edits(**options):
        return [e for r in Resolver.load(model, **options).resolve_many(texts) for e in r.edits]

    by_default = edits()
    assert all(edit.confidence >= least for edit in by_default)
    assert 0 < len(by_default) < len(edits(min_confidence=0))


@pytest.mark.slow
def test_confidence_tells_right_from_wrong_on_real_text(corpora):
    keys = judging.rows_of(corpora / "ontogum/dev-text.jsonl")
    results = list(
        Resolver.load("fast", min_confidence=0.7).resolve_many(key["text"] for key in keys)
    )
    right, covered = judging.right_and_covered(keys, [result.edits for result in results])
    assert right > 78 and covered > 14
    pairs = zip(keys, results, strict=True)
    bins = judging.reliability(o for k, r in pairs for o in judging.mention_outcomes(k, r.entities))
    assert max(judging.mean_gaps(bins)) < 0.05


@pytest.mark.parametrize("model", MODELS)
def test_no_case_is_misquoted_or_garbled(request, corpora, model):
    cases = judging.rows_of(corpora.parent / "cases/wording.jsonl")
    resolvers = {markup: load(request, model, markup=markup) for markup in (None, "markdown")}
    texts = [resolvers[case.get("markup")].resolve(case["text"]).resolved_text for case in cases]
    assert [t for c, t in zip(cases, texts, strict=True) if not judging.is_allowed(c, t)] == []


def test_the_least_confidence_decides_what_is_rewritten():
    (edit,) = Resolver.load().resolve(CURIE).edits
    assert (edit.text, edit.replacement, edit.source) == ("She", "Marie Curie", Bounds(0, 11))
    assert Resolver.load().resolve(CURIE).entities[0].mentions[1].confidence == edit.confidence
    assert Resolver.load(min_confidence=edit.confidence).resolve(CURIE).edits == [edit]
    assert Resolver.load(min_confidence=edit.confidence + 0.001).resolve(CURIE).edits == []


@pytest.mark.parametrize(
    "option", [{"min_confidence": 2}, {"style": "bold"}, {"chunk_words": 0}, {"markup": "rtf"}]
)
def test_a_wrong_option_is_refused(option):
    with pytest.raises(InputError, match=next(iter(option))):
        Resolver.load(**option)


def test_a_model_without_a_calibration_says_so_and_gives_null(coref, tmp_path):
    (tmp_path / "a.txt").write_text(CURIE)
    command = "predict", tmp_path / "a.txt", "--model", UNCALIBRATED, "--out", "-"
    result = coref(*command, "--replace-pronouns")
    row = json.loads(result.out)
    assert result.status == 0 and result.err.count("no calibration") == 1
    assert {m["confidence"] for entity in row["entities"] for m in entity["mentions"]} == {None}
    assert row["edits"] == []
    row = json.loads(coref(*command, "--min-confidence", 0).out)
    assert [edit["confidence"] for edit in row["edits"]] == [None]
    refused = coref(*command, "--min-confidence", 0.5)
    assert (refused.status, refused.out) == (2, "") and "no calibration" in refused.err


@pytest.mark.parametrize(
    ("settings", "folds", "is_calibrated"),
    [
        ("{}", 2, True),
        (f"dev: {SAMPLE / 'dev.conll'}", 0, True),
        ("calibration_folds: 0", 0, False),
        ("features: classic", 0, False),
        ("{features: classic, calibration_folds: 2}", 2, True),
    ],
)
def test_training_calibrates_on_what_it_holds_out(coref, tmp_path, settings, folds, is_calibrated):
    (tmp_path / "c.yaml").write_text(settings)
    model, options = tmp_path / "m", ("--config", tmp_path / "c.yaml", "--epochs", 1)
    trained = coref("train", SAMPLE / "train.conll", "--out", model, *options)
    assert trained.status == 0 and trained.err.count("Calibrating") == folds
    row = json.loads(coref("predict", SAMPLE / "paragraph.txt", "--model", model, "--out", "-").out)
    confidences = {m["confidence"] for entity in row["entities"] for m in entity["mentions"]}
    assert len(confidences) > 3 if is_calibrated else confidences == {None}


def test_a_calibration_of_version_1_gives_what_it_gave(coref, tmp_path):
    folder, out = FIXTURES / "calibration-1", tmp_path / "m.parquet"
    coref("predict", SAMPLE / "dev.conll", "--model", folder / "model.coref", "--mentions", out)
    found = pq.read_table(out)["confidence"].to_pylist()[:40]
    assert found == pytest.approx(json.loads((folder / "confidences.json").read_text()), abs=0.0011)


def test_a_notebook_gets_colours_and_the_text_stays_text():
    page = Resolver.load().resolve(f'<script>"{CURIE}"</script>')._repr_html_()
    assert page.count("<mark ") == page.count("</mark>") == 2 and "<script" not in page
    assert 'title="Marie Curie (person), 100% sure">Marie Curie<sub>1</sub>' in page


def test_spacy_gets_the_entities_as_spans(spacy):
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("coref_beam", config={"style": "annotate"})
    for doc in nlp(CURIE), *nlp.pipe([CURIE]):
        stored = spacy.tokens.Doc(nlp.vocab).from_bytes(doc.to_bytes())
        (group,) = stored.spans.values()
        assert [(span.text, span.label_) for span in group] == [
            ("Marie Curie", "person"),
            ("She", "person"),
        ]
        assert (group.name, group.attrs["name"]) == ("coref_clusters_1", "Marie Curie")
        assert "She [Marie Curie] studied" in doc._.resolved_text
