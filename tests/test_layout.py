"""How the code is laid out and installed, beyond what import-linter checks."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.corpora import ROOT, SAMPLE

COREF = Path(sys.executable).with_name("coref")
SOURCES = [p for name in ("coref_lib", "pipelines", "schemas") for p in (ROOT / name).rglob("*.py")]
THEIRS = "pipelines", "schemas", "configs"
USERS_PROGRAM = """
import apache_beam as beam
import configs.mine, pipelines.mine, schemas.mine
from coref_lib.resolver import Resolver
from coref_pipelines.text_transforms import ResolveTexts

text = "Marie Curie moved to Paris. She studied physics."
print(Resolver.load().resolve(text).entities[0].name)
with beam.Pipeline("FnApiRunner") as pipeline:
    rows = (pipeline | beam.Create([text]) | ResolveTexts()).resolved
    rows | beam.Map(lambda row: print(row["entities"][0]["name"], flush=True))
"""


def test_one_module_reaches_into_beam():
    private = re.compile(
        r"apache_beam\.(runners\.|portability|internal)|(beam|FileSystems)\._|coder_impl"
    )
    reaching = [path.name for path in SOURCES if private.search(path.read_text(encoding="utf-8"))]
    assert reaching == ["beam_internals.py"]


def users_project(folder, are_packages):
    for name in THEIRS:
        (folder / name).mkdir()
        for module in ("mine", "__init__")[: 1 + are_packages]:
            (folder / name / f"{module}.py").touch()


@pytest.mark.parametrize("are_packages", [True, False])
def test_the_library_and_the_transforms_live_beside_a_users_folders(tmp_path, are_packages):
    users_project(tmp_path, are_packages)
    (tmp_path / "main.py").write_text(USERS_PROGRAM)
    done = subprocess.run([sys.executable, "main.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.splitlines() == ["Marie Curie"] * 2, done.stderr


def test_the_command_and_its_workers_live_beside_them(tmp_path):
    users_project(tmp_path, are_packages=True)
    mode = "--workers=2", "--direct_running_mode=multi_processing"
    command = [COREF, "prepare", SAMPLE / "dev.conll", "--out", "out", *mode]
    theirs_first = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(command, cwd=tmp_path, env=theirs_first, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
