"""`from coref_lib import Resolver`, and the one list of steps behind all four entries."""

import dataclasses
import json
import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pytest

import coref_lib
from coref_lib import InputError, Resolver
from coref_lib.models.kinds import FAST
from coref_pipelines.text_transforms import ResolveTexts
from coref_pipelines.training import train
from coref_schemas.settings import Options
from tests.corpora import SAMPLE

CURIE = "Marie Curie moved to Paris. She studied physics."
STORY = """Ann Hale met Tom Reed at the mill.

"I have lost the key," said Ann.

"Then you must ask the miller," Tom said. He gave her a lamp."""


@pytest.fixture(scope="module")
def resolver():
    return Resolver.load()


def test_the_package_imports_nothing_heavy_until_it_is_used():
    code = "import sys, coref_lib; assert not {'numpy', 'numba', 'pydantic'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert {*coref_lib.resolver.__all__} <= {*dir(coref_lib)}
    assert Path(coref_lib.__file__).with_name("py.typed").is_file()


def test_results_are_frozen_and_keep_every_field_in_a_table(resolver):
    result = resolver.resolve(STORY)
    entity = result.entities[0]
    for it in (result, entity, entity.mentions[0], *result.quotations, *result.chunks):
        with pytest.raises(dataclasses.FrozenInstanceError):
            it.text = ""
    assert dataclasses.replace(result, entities=[]).quotations == result.quotations != []
    table = pa.Table.from_pylist(list(map(dataclasses.asdict, result.entities)))
    assert table["type"][0].as_py() == "person"
    assert table["representative"][0]["confidence"].as_py() == 1


def test_to_dict_gives_what_json_lines_has(coref, resolver, tmp_path):
    (path := tmp_path / "rows.jsonl").write_text(json.dumps({"text": f"{CURIE}\n\n{STORY}"}))
    line = json.loads(coref("predict", path, "--replace-pronouns", "--out", "-").out)
    result = resolver.resolve(line["text"])
    assert result.to_dict() == {n: line[n] for n in line if n not in ("id", "doc_key")}
    for name in ("entities", "edits", "quotations"):
        assert [it.to_dict() for it in getattr(result, name)] == line[name] != []


def test_a_missing_text_gives_an_empty_result(resolver):
    results = list(resolver.resolve_many([None, CURIE, float("nan"), np.float32("nan")]))
    assert [len(result.entities) for result in results] == [0, 1, 0, 0]
    assert (results[0].text, results[0].edits, results[0].to_dict()["text"]) == ("", [], None)


def test_an_unusable_text_is_named_by_its_place(resolver):
    with pytest.raises(InputError, match="'text 2' should be a string"):
        list(resolver.resolve_many([CURIE, 5]))


@pytest.mark.parametrize(("given", "edits"), [(None, 1), (True, 1), (False, 0)])
def test_a_resolver_rewrites_unless_it_is_told_not_to(given, edits):
    result = Resolver.load(replace_pronouns=given).resolve(CURIE)
    assert (len(result.edits), result.resolved_text.count("Marie Curie")) == (edits, 1 + edits)


def test_workers_look_for_plugins_in_the_folder_that_the_environment_names(tmp_path):
    (tmp_path / "own_module.py").touch()
    code = "from coref_lib.runtime import plugins; plugins.search_folders(); import own_module"
    variables = os.environ | {"COREF_PLUGIN_FOLDER": str(tmp_path)}
    subprocess.run([sys.executable, "-c", code], env=variables, check=True)


def test_a_resolver_and_its_results_cross_processes_without_its_file(tmp_path):
    resolver = Resolver.load(path := shutil.copy(FAST, tmp_path), style="annotate")
    Path(path).unlink()
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        (result,) = pool.map(resolver.resolve, [CURIE])
    assert result == resolver.resolve(CURIE) and "She [Marie Curie]" in result.resolved_text
    assert len(pickle.dumps(Resolver.load())) < 1000


def test_the_spacy_component_works_in_several_processes(spacy):
    code = "import spacy; nlp = spacy.blank('en'); nlp.add_pipe('coref_beam')\n"
    code += (
        f"print(*(d._.resolved_text for d in nlp.pipe([{CURIE!r}] * 2, n_process=2, batch_size=1)))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout.count("Marie Curie studied") == 2, done.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"styl": None}, "did you mean 'style'"), ({"min_confidence": 2}, "min_confidence: ")],
)
@pytest.mark.parametrize("entry", [Resolver.load, ResolveTexts])
def test_a_wrong_option_is_named(entry, options, cause):
    with pytest.raises(InputError, match=cause):
        entry(**options)


def test_plugins_see_lemmas_and_are_allowed_for_one_resolver_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("by_lemma.py").write_text(
        "seen = set()\n"
        "def lemma(document, mention):\n"
        "    seen.update(zip(document.lowered, document.lemmas))\n"
        "    return document.lemmas[mention.head] if document.words[0] != 'Oops' else 1 / 0"
    )
    rows = [line.split("\t") for line in (SAMPLE / "train.conllu").read_text().split("\n")]
    for row in (row for row in rows if row[1:2] == ["was"]):
        row[2] = "be"
    Path("train.conllu").write_text("\n".join(map("\t".join, rows)))
    settings = {"mention_features": ["by_lemma:lemma"], "epochs": 1, "calibration_folds": 0}
    train("train.conllu", plugins=["by_lemma"], **settings).save("m")
    assert ("was", "be") in sys.modules["by_lemma"].seen
    with pytest.warns(UserWarning):
        own = Resolver.load("m", plugins=["by_lemma"])
        with pytest.raises(InputError, match="--plugin by_lemma"):
            Resolver.load("m")
        assert pickle.loads(pickle.dumps(own)).resolve(CURIE) == own.resolve(CURIE)
    with pytest.raises(RuntimeError, match="'by_lemma:lemma' raised ZeroDivisionError"):
        own.resolve("Oops, she left.")


def _by_command(coref, folder, options):
    (folder / "a.txt").write_text(STORY)
    flags = [f"--{'no-' * (not on)}{name.replace('_', '-')}" for name, on in options.items()]
    return json.loads(coref("predict", folder / "a.txt", "--out", "-", *flags).out)


def _by_beam(folder, options):
    with beam.Pipeline("FnApiRunner") as pipeline:
        rows = (pipeline | beam.Create([STORY]) | ResolveTexts(**options)).resolved
        rows | beam.Map(lambda row: (folder / "row").write_text(json.dumps(row)))
    return json.loads((folder / "row").read_text())


@pytest.mark.parametrize("options", [{"with_singletons": True}, {"consolidate_entities": False}])
def test_an_option_works_alike_from_all_four_entries(coref, resolver, spacy, tmp_path, options):
    import spacy

    expected = Resolver.load(**options).resolve(STORY).to_dict()["entities"]
    assert expected != resolver.resolve(STORY).to_dict()["entities"]
    assert _by_command(coref, tmp_path, options)["entities"] == expected
    assert _by_beam(tmp_path, options)["entities"] == expected
    (nlp := spacy.blank("en")).add_pipe("coref_beam", config=options)
    groups = [group.attrs["confidences"] for group in nlp(STORY).spans.values()]
    assert groups == [[it["confidence"] for it in entity["mentions"]] for entity in expected]


def test_a_style_asks_for_rewriting_on_beam_as_it_does_on_the_command_line(tmp_path):
    assert "edits" in _by_beam(tmp_path, {"style": "annotate"}).keys() - _by_beam(tmp_path, {})


def test_every_option_is_a_flag_of_predict(coref):
    shown = coref("predict", "--help").out
    assert all(f"--{name.replace('_', '-')}" in shown for name in Options.model_fields)
    assert all(f"\n{group}:\n" in shown for group in ("Outputs", "Model", "Input", "Rewriting"))


def test_each_step_is_a_named_stage():
    pipeline = beam.Pipeline("FnApiRunner")
    pipeline | beam.Create([CURIE]) | ResolveTexts()
    (_, resolving) = pipeline.transforms_stack[0].parts
    stages = [part.full_label.partition("/")[2] for part in resolving.parts]
    assert stages[2:9] == [
        *("Parse", "ExtractMentions", "LinkMentions", "ConsolidateEntities", "AttributeSpeech"),
        *("MakeChains", "Describe"),
    ]
