"""A short text is resolved before anything is compiled, and just as it is afterwards."""

import os
import subprocess
import sys

import numpy as np
import pytest

from coref_lib.features.weights import key_of
from coref_lib.runtime import kernel_cache
from coref_lib.runtime.interpreter import interpreted
from coref_lib.runtime.kernels import kernel, working_on
from tests.corpora import SAMPLE

STORY = 'Clara Voss met Mr. Hale in Lisbon 😀. "I am late," said Clara. She smiled at him.\n\n' + (
    '"Are you well?" he asked.\n\n"Quite well, Mr. Hale."\n\n' * 5
)
TALK = "Ann: I met Bob at Veltrix Inc. today.\nBob: You did. It was shut.\nAnn: We can go again.\n"
NAMES = "name,aliases,type\nVeltrix Inc.,Veltrix,organization\n"


def first_sentences(name):
    """They have trees or dependencies."""
    text = "\n\n".join((SAMPLE / name).read_text().split("\n\n")[:2]) + "\n\n"
    return text + "#end document\n" * name.endswith("conll")


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("story.txt", STORY, ["--replace-pronouns", "--with-names"]),
        ("story.txt", STORY, ["--model", "fast", "--with-singletons"]),
        ("talk.txt", TALK, ["--model", "fast", "--names", "names.csv", "--style", "annotate"]),
        ("a.conll", first_sentences("dev.conll"), ["--model", "fast"]),
        ("a.conllu", first_sentences("dev.conllu"), ["--model", "fast", "--gold-mentions"]),
    ],
    ids=["balanced", "fast", "transcript", "trees", "gold mentions"],
)
def test_a_first_run_compiles_nothing_and_gives_the_same(
    coref, tmp_path, monkeypatch, name, text, options
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_text(text)
    (tmp_path / "names.csv").write_text(NAMES)
    command = ["predict", name, *options, "--out", "-", "--overwrite", "--antecedents"]
    code = "from coref_pipelines.cli.main import main; main()"
    empty = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
    first = subprocess.check_output(
        [sys.executable, "-c", code, *command, "a"], env=empty, text=True
    )
    assert not list(tmp_path.rglob("*.kernel"))
    assert '"clusters": [[' in first and first == coref(*command, "b").out
    assert (tmp_path / "a").read_text() == (tmp_path / "b").read_text()


def narrow(rows, small):
    """NumPy alone would overflow in the sum, join the two truths by or, and refuse to store."""
    rows[0].count = small[0] * 40_000_000
    return small[0] + small[1], (small[0] > 0) + (small[1] > 0), np.int8(rows[0].count)


def test_values_behave_as_in_numba():
    def results(run):
        rows = np.zeros(1, [("count", np.int32)])
        return run(narrow)(rows, np.array([100, 101], np.int8)), rows.tolist()

    assert results(interpreted) == results(kernel) == ((201, 2, 0), [(-294_967_296,)])
    assert interpreted(key_of.py_func)(7, -5, 1 << 40) == key_of(7, -5, 1 << 40)


def double(number):
    return 2 * number


@pytest.mark.parametrize(
    ("sizes", "is_bundled", "compiled"),
    [([2000] * 4, True, [0, 0, 0, 1]), ([2001], True, [1]), ([5], False, [1])],
)
def test_much_text_is_compiled_for_at_once_or_in_the_end(
    tmp_path, monkeypatch, sizes, is_bundled, compiled
):
    monkeypatch.setattr(kernel_cache, "cache_folder", lambda: tmp_path)
    found = []
    for characters in sizes:
        with working_on(characters, is_bundled):
            assert kernel(double)(21) == 42
        found.append(len(list(tmp_path.glob("*.kernel"))))
    assert found == compiled


def test_a_resolver_compiles_nothing_for_a_sentence(tmp_path):
    code = """from coref_lib import Resolver
print(Resolver.load("fast").resolve("Marie Curie left. She was tired.").tagged_text)"""
    empty = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    shown = subprocess.check_output([sys.executable, "-c", code], env=empty, text=True)
    assert "[She]#1" in shown and not list(tmp_path.rglob("*.kernel"))
