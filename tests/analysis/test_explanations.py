import re

import pytest

from coref_lib.analysis.arc_terms import Term
from coref_lib.analysis.explanations import Explainer
from coref_lib.analysis.feature_wording import TOPIC_OF
from coref_lib.analysis.model_view import ModelView, view_of
from coref_lib.analysis.weight_table import weight_table
from coref_lib.documents.document import Coreference, Span
from coref_lib.error_sets import ErrorSet
from coref_lib.features import classic_pairs, pair_features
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
            yield link, explainer.of_link(same, same.antecedent, is_missed=False)


def check_totals(explained):
    scored = 0
    for link, why in explained:
        scored += 1
        rows = [row for topic in why.weights.topics for row in topic.rows]
        assert why.weights.totals[0] == pytest.approx(link.score, abs=0.01)
        assert sum(row.weights[0] or 0 for row in rows) == pytest.approx(link.score, abs=0.01)
        assert len({row.words for row in rows}) == len(rows)
        for row in rows:
            assert not re.search(r"\b[ab]\.\w|\w_\w|\d{7}|-[LR]RB-", re.sub("“.*”", "", row.words))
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
    explainer = Explainer(view, document, [[lacking, link.anaphor]], Coreference([]))
    why = explainer.of_link(link, link.antecedent, is_missed=False)
    assert why.right is None and "no correct antecedent was extracted" in why.verdict


def test_the_right_column_is_the_best_antecedent_that_the_model_had(seen):
    document, view = seen
    link = [link for link in view.own.links if link.antecedent][-1]
    others = [s for s in view.spans if s.end <= link.anaphor.start and s != link.antecedent][-3:]
    explainer = Explainer(view, document, [[*others, link.anaphor]], Coreference([]))
    chosen, right = explainer.of_link(link, link.antecedent, is_missed=False).weights.totals
    best = max(view.scores(link.anaphor, others).values())
    assert right == pytest.approx(best, abs=0.01) and best < chosen


def test_a_missed_antecedent_is_the_one_explained_even_beyond_the_window(seen):
    document, view = seen
    link = [link for link in view.own.links if link.antecedent][-1]
    near = [view.spans[it.antecedent] for it in view.compared(view.mentions_at[link.anaphor][0])]
    far = next(span for span in view.spans if span not in near)
    other = next(span for span in near if span not in (link.antecedent, link.anaphor))
    explainer = Explainer(view, document, [[far, other, link.anaphor]], Coreference([]))
    why = explainer.of_link(link, far, is_missed=True)
    letters = {candidate.span: candidate.letter for candidate in why.candidates}
    assert why.right.span == far and f"({letters[far]}) was beyond its window" in why.verdict
    assert why.verdict.endswith(f"({letters[other]}).")
    assert why.weights.totals[1] == pytest.approx(view.scores(link.anaphor, [far])[far], abs=0.01)


def test_features_that_read_alike_are_one_row_and_none_is_left_out():
    near, same = Term("distance", "same sentence", 3), Term("words", "same words", 1)
    far, unused = Term("distance", "2 sentences back", -2), Term("words", "same head", 0)
    assert weight_table([[same, near, same, unused], [far, same._replace(weight=4)]]) == (
        [
            ("distance", [3, -2], [("same sentence", [3, None]), ("2 sentences back", [None, -2])]),
            ("words", [2, 4], [("same words", [2, 4])]),
        ],
        [5, 2],
    )


def test_every_feature_of_a_pair_has_a_topic():
    assert TOPIC_OF.keys() == {*pair_features.NAMES, *classic_pairs.NAMES}


@pytest.mark.slow
def test_every_error_in_raw_text_has_its_words(coref, corpora, tmp_path):
    key = corpora / "ontogum/dev-text.jsonl"
    assert coref("predict", key, "--model", "fast", "--out", tmp_path / "p").status == 0
    result = coref("analyze", key, tmp_path / "p", "--model", "fast", "--out", tmp_path / "r")
    pages = [path.read_text() for path in tmp_path.glob("r/pages/*.html")]
    assert result.status == 0 and len(pages) == len(read(key))
    assert not any('"explanation":null' in page for page in pages)
    assert any("No score decided that" in page for page in pages)  # of consolidation's links
