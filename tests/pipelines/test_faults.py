"""Bad input, a bug of ours and a broken machine are told apart, wherever the job runs."""

import json
from collections import Counter
from pathlib import Path

import pytest

from coref_lib.models.sparse import SparseModel
from coref_pipelines.runners import runner
from tests.corpora import SAMPLE, read, weights

TRAIN, DEV = SAMPLE / "train.conll", SAMPLE / "dev.conll"
SECOND = read(TRAIN)[1]
LINE = TRAIN.read_text().partition(SECOND.source.text)[0].count("\n") + 1
PROCESSES = ["--workers=2", "--direct_running_mode=multi_processing"]
ANYWHERE = pytest.mark.parametrize("where", [[], PROCESSES], ids=["without Beam", "on workers"])
PLUGIN = f"""
from coref_lib.approaches.antecedents import Antecedents
from coref_lib.resolver import InputError

def failing(error, everywhere=False):
    def feature(document, mention):
        if everywhere or document.name == {SECOND.document.name!r}:
            raise error
    return feature

bad_input = failing(InputError("it is too odd"))
bug = failing(KeyError("InputError: only in name"))
bug_everywhere = failing(KeyError("InputError: only in name"), everywhere=True)
broken = failing(ImportError("InputError: a library is missing"))

def no_tree(anaphor, earlier):
    return None

def buggy_tree(anaphor, earlier):
    return 1 / 0

class Stumbling(Antecedents):
    def learn(self, example, start, end, learner):
        super().learn(example, start, end, learner)
        assert len(example.features.words) != {len(SECOND.document.words)}
"""


@pytest.fixture
def with_plugin(coref, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("faulty.py").write_text(PLUGIN)

    def run(setting, *arguments):
        Path("c.yaml").write_text(setting)
        return coref(*arguments, "--config", "c.yaml", "--plugin", "faulty", "--out", "out")

    return run


@ANYWHERE
@pytest.mark.parametrize(("feature", "verdict"), [("bad_input", "rejected"), ("bug", "set aside")])
def test_one_document_becomes_a_dead_letter(with_plugin, feature, verdict, where):
    result = with_plugin(f"mention_features: ['faulty:{feature}']", "prepare", TRAIN, *where)
    assert result.status == 3 and f"{verdict} {TRAIN}:{LINE}: " in result.err
    letter = json.loads(Path("out/rejected.jsonl").read_text())
    assert (letter["line"], letter["document"]) == (LINE, SECOND.document.id)
    is_a_bug = (
        "the plug-in 'faulty:bug' raised KeyError" in letter["cause"],
        "faulty.py" in letter.get("traceback", ""),
    )
    assert is_a_bug == (feature == "bug",) * 2
    counts = json.loads(Path("out/manifest.json").read_text())["counts"]
    assert (counts["read"], counts["documents"], counts["rejected"]) == (12, 11, 1)


@ANYWHERE
@pytest.mark.parametrize(
    ("feature", "cause"),
    [
        ("broken", "'faulty:broken' raised ImportError"),
        ("bug_everywhere", "'faulty:bug_everywhere'"),
    ],
)
def test_a_plugins_failure_has_its_name_and_is_never_blamed_on_the_input(
    with_plugin, feature, cause, where
):
    result = with_plugin(f"mention_features: ['faulty:{feature}']", "prepare", TRAIN, *where)
    assert result.status == 1 and cause in result.err and len(result.err.splitlines()) == 1
    assert not Path("out").exists()


@ANYWHERE
@pytest.mark.parametrize(("tree", "status"), [("no_tree", 2), ("buggy_tree", 1)])
def test_an_evaluation_sets_nothing_aside(with_plugin, tree, status, where):
    result = with_plugin(f"recall_tree: 'faulty:{tree}'", "analyze", DEV, DEV, *where)
    assert result.status == status and "dev.conll" in result.err and not Path("out").exists()


def test_a_shard_trains_on_without_a_document_that_fails(with_plugin, coref):
    result = with_plugin("{approach: 'faulty:Stumbling', epochs: 2}", "train", TRAIN)
    assert result.status == 3 and f"set aside {TRAIN}:{LINE}: " in result.err
    assert json.loads(Path("out.rejected.jsonl").read_text())["document"] == SECOND.document.id
    Path("rest.conll").write_text(TRAIN.read_text().replace(SECOND.source.text, ""))
    coref("train", "rest.conll", "--epochs", 2, "--out", "rest")
    assert weights(Path("out")) == weights(Path("rest"))


def test_resumed_training_remembers_what_it_set_aside(with_plugin):
    setting = "{approach: 'faulty:Stumbling', epochs: 1, max_rejected: %s}"
    assert with_plugin(setting % 0, "train", TRAIN).status == 1
    assert with_plugin(setting % 0, "train", TRAIN, "--resume").status == 1
    result = with_plugin(setting % 0.5, "train", TRAIN, "--resume")
    assert result.status == 3 and "Resuming after epoch 1" in result.err
    assert json.loads(Path("out.rejected.jsonl").read_text())["document"] == SECOND.document.id


def test_a_model_that_fails_on_one_document_spares_its_batch(coref, tmp_path, monkeypatch):
    link, wait, jobs = SparseModel.link, runner._wait_for, []

    def breaks(self, documents):
        return (
            1 / 0
            if any(d.document.id == SECOND.document.id for d in documents)
            else link(self, documents)
        )

    monkeypatch.setattr(SparseModel, "link", breaks)
    monkeypatch.setattr(runner, "_wait_for", lambda job: (jobs.append(job), wait(job)))
    result = coref(
        "predict", TRAIN, "--model", "fast", "--out", tmp_path / "out", "--runner", "DirectRunner"
    )
    assert result.status == 3 and "ZeroDivisionError" in result.err
    counts = json.loads((tmp_path / "out/manifest.json").read_text())["counts"]
    counters = Counter()
    for counter in jobs[0].metrics().query()["counters"]:
        counters[counter.key.metric.name] += counter.result
    expected = {name: counts[name] for name in ("mentions", "arcs")}
    assert counters == expected | {"documents": 11, "tokens": counts["words"], "rejections": 1}
