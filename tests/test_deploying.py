"""The files that other systems run or read, checked as far as they can be here."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from dataclasses import replace
from importlib.metadata import metadata, requires
from xml.etree import ElementTree

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from coref_lib.nightly.messages import junit
from coref_pipelines.io.outputs.nightly_history import new_run
from coref_pipelines.runners import options
from tests.corpora import ROOT, unavailable

WORKFLOW = ROOT / "deploy/nightly/github-actions.yaml"
FIRST_ON_NODE_24 = {"checkout": 5, "setup-python": 6, "cache": 5, "upload-artifact": 6}


def test_the_workflow_passes_actionlint():
    if not shutil.which("actionlint"):
        unavailable("actionlint is not installed")
    done = subprocess.run(["actionlint", WORKFLOW], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_it_has_current_actions_and_the_extras_for_remote_paths():
    steps = yaml.safe_load(WORKFLOW.read_text())["jobs"]["evaluate"]["steps"]
    for action, _, version in (step["uses"].partition("@v") for step in steps if "uses" in step):
        assert int(version) >= FIRST_ON_NODE_24[action.split("/")[1]]
    assert any("[aws,gcp" in step.get("run", "") for step in steps)


def test_junit_has_only_the_attributes_of_the_common_schema():
    suites = ElementTree.fromstring(junit(replace(new_run(), error="it broke")))
    assert suites.attrib.keys() <= {"name", "time", "tests", "failures", "errors"}
    assert (suites[0].get("skipped"), suites[0].get("errors")) == ("0", "1")


def test_the_image_copies_only_what_exists():
    lines = re.findall(r"(?m)^COPY (.*) \S+$", (ROOT / "deploy/Dockerfile").read_text())
    sources = " ".join(lines).split()
    assert "coref_lib" in sources and [s for s in sources if not (ROOT / s).exists()] == []


def test_the_image_keeps_the_beam_that_it_was_asked_for(tmp_path):
    """Its RUN line, with a pip that only shows its constraints."""
    after_from = (ROOT / "deploy/Dockerfile").read_text().partition("\nFROM")[2]
    shutil.copytree(ROOT / "deploy", source := tmp_path / "src")
    shutil.copy(ROOT / "constraints.txt", source)
    line = re.search(r"^RUN ((?:.*\\\n)*.*)", after_from, re.MULTILINE)[1].replace(
        "/src", str(source)
    )
    script = f'pip() {{ cat "$4"; }}; python() {{ :; }}; {line}'
    arguments = {"BEAM": "2.77.9"} if "\nARG BEAM\n" in after_from else {}
    shown = subprocess.check_output(["bash", "-c", script], env=os.environ | arguments, text=True)
    assert re.findall(r"apache-beam==(.*)", shown) == ["2.77.9"]


@pytest.mark.parametrize("minor", range(11, 20))
def test_the_pins_suit_beam_on_each_python_that_we_claim(minor):
    claimed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"]
    version = f"3.{minor}"
    beams = f"Programming Language :: Python :: {version}" in metadata("apache-beam").get_all(
        "Classifier"
    )
    assert (version in SpecifierSet(claimed)) == beams

    def applying(lines):
        given = map(Requirement, lines)
        where = {"python_version": version, "extra": "gcp", "sys_platform": sys.platform}
        return {r.name: r.specifier for r in given if not r.marker or r.marker.evaluate(where)}

    pins = applying((ROOT / "constraints.txt").read_text().splitlines()[1:])
    for name, allowed in applying(requires("apache-beam")).items():
        assert all(pin.version in allowed for pin in pins.get(name, ())), name


def test_a_flag_wins_over_the_runners_config_within_a_list():
    from apache_beam.options.pipeline_options import DebugOptions, PortableOptions

    beam = yaml.safe_load((ROOT / "configs/runners/flink.yaml").read_text())["beam"]
    config = options.as_flags(beam | {"experiments": ["kept", "size=1"]})
    flags = "--environment_options", "process_command=mine", "--experiments", "size=2"
    given = PortableOptions([], **options.parse([*config, *flags]))
    assert given.lookup_environment_option("process_command") == "mine"
    assert given.view_as(DebugOptions).experiments == ["kept", "size=2"]
