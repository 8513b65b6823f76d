import re

import pytest

from coref_lib.analysis.explanations import Explainer
from coref_lib.analysis.model_view import ModelView, view_of
from coref_lib.documents.document import Coreference, Span
from coref_lib.error_sets import ErrorSet
from coref_lib.models.kinds import ModelFile
from coref_pipelines.io.pairs.references import LinkFiles, decisions_in, store_links
from tests.corpora import SAMPLE, read

DEV = SAMPLE / "dev.conll"


def explained_links(coref, key, model, folder):
    """Each link that `predict` makes, with the explanation that a report would give for it."""
    assert coref("predict", key, "--model", model, "--out", folder / "p").status == 0
    stored = store_links(LinkFiles(decisions_in(str(folder / "p"))), str(folder / "links")).values()
    trained = ModelFile(str(model)).as_trained
    for record, response, links in zip(read(key), read(folder / "p"), stored, strict=True):
        view = view_of(trained, record, response, None)
        assert view.made(response.coreference)
        explainer = Explainer(view, record.document, [], view.own)
        given, own = ([it for it in side if it[1]] for side in (links.read(), view.own.links))
        for link, same in zip(given, own, strict=True):
            yield link, explainer.of_link(same)


def check_totals(explained):
    scored = 0
    for link, why in explained:
        scored += 1
        assert why.chosen.total == pytest.approx(link.score, abs=0.01)
        assert sum(term.weight for term in why.chosen.terms) == pytest.approx(why.chosen.total)
        for term in why.chosen.terms:
            assert not re.search(r"\b[ab]\.\w|\w_\w|\d{7}|-[LR]RB-", re.sub("“.*”", "", term.words))
    return scored


@pytest.mark.parametrize("features", ["classic", "extended"])
@pytest.mark.parametrize("approach", ["ranking-latent", "pair", "mention-entity"])
def test_the_total_is_the_score_that_predict_gave(coref, tmp_path, features, approach):
    model, options = tmp_path / "m", ("--features", features, "--approach", approach)
    assert coref("train", SAMPLE / "train.conll", *options, "--out", model).status == 0
    assert check_totals(explained_links(coref, DEV, model, tmp_path)) > 20


@pytest.mark.slow
@pytest.mark.parametrize("name", ["dev.conll", "dev.conllu"])
def test_so_it_is_for_every_link_of_a_corpus(coref, corpora, tmp_path, name):
    explained = explained_links(coref, corpora / "ontogum" / name, "fast", tmp_path)
    assert check_totals(explained) > 2000


def test_an_errors_row_has_the_score_that_predict_gave(coref, model, tmp_path):
    assert coref("predict", DEV, "--model", model, "--out", tmp_path / "p").status == 0
    coref("predict", DEV, "--model", model, "--out", tmp_path / "p.conll")
    coref("analyze", DEV, tmp_path / "p", "--out", tmp_path / "given")
    coref("analyze", DEV, tmp_path / "p.conll", "--model", model, "--out", tmp_path / "found")
    given, found = (
        [error.score for error in ErrorSet.read(tmp_path / name).filter(kind="precision")]
        for name in ("given", "found")
    )
    assert given and found == pytest.approx(given)


@pytest.fixture(scope="module")
def seen():
    record = read(DEV)[0]
    return record.document, ModelView(ModelFile("fast").as_trained, record.document, [])


def test_a_right_antecedent_that_was_never_extracted_is_named_as_the_cause(seen):
    document, view = seen
    link = next(link for link in view.own.links if link.antecedent)
    lacking = next(s for w in range(9) if (s := Span(w, w + 1)) not in view.mentions_at)
    why = Explainer(view, document, [[lacking, link.anaphor]], Coreference([])).of_link(link)
    assert why.right is None and "no right antecedent was extracted" in why.verdict


def test_the_right_column_is_the_best_antecedent_that_the_model_had(seen):
    document, view = seen
    link = [link for link in view.own.links if link.antecedent][-1]
    others = [s for s in view.spans if s.end <= link.anaphor.start and s != link.antecedent][-3:]
    why = Explainer(view, document, [[*others, link.anaphor]], Coreference([])).of_link(link)
    best = max(view.scores(link.anaphor, others).values())
    assert why.right.total == pytest.approx(best, abs=0.01) and best < why.chosen.total


@pytest.mark.slow
def test_every_error_in_raw_text_has_its_words(coref, corpora, tmp_path):
    key = corpora / "ontogum/dev-text.jsonl"
    assert coref("predict", key, "--model", "fast", "--out", tmp_path / "p").status == 0
    result = coref("analyze", key, tmp_path / "p", "--model", "fast", "--out", tmp_path / "r")
    pages = [path.read_text() for path in tmp_path.glob("r/pages/*.html")]
    assert result.status == 0 and len(pages) == len(read(key))
    assert not any('"explanation":null' in page for page in pages)
    assert any("No score decided that" in page for page in pages)  # of consolidation's links
