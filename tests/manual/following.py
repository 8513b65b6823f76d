"""Follows a page of the manual as a reader would, in an empty folder.

    console block                         each `$ command` must print what follows it
    python block                          runs, and must print a text block that comes next
    any block after "... as `NAME`:"      is saved under that name
    sh block                              needs something that a test lacks, and is not run

In expected output, … stands for anything.
"""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from tests.corpora import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
_BLOCK = re.compile(r"(?ms)(?:as `([^`\n]+)`:\n\n)?^```(\w*)\n(.*?)^```$")
# Times differ from run to run, and a network's last digits from one processor to another.
_VARYING = re.compile(
    r"""\d+\.\d[ ]s\b                     # seconds
      | (?<=[ ])\d+(?=[ ]+(?:[\d.]+|–)[ ]+(?:ranking-no-cost|–)$)  # a survey's seconds
      | \d{4}-\d\d-\d\dT[\w.]+-\w{4}      # the name of a nightly run
      | (?<![\d.])0\.\d{2,3}(?=[,}]|$)    # a confidence
    """,
    re.M | re.X,
)


class Block(NamedTuple):
    file: str
    language: str
    text: str


def blocks_of(page):
    return [Block(*found) for found in _BLOCK.findall(page.read_text(encoding="utf-8"))]


def commands_of(block):
    """Each command of a console block, with its output."""
    return re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block.text)


def _plain(output):
    lines = (line for line in output.splitlines() if not line.startswith("Compiling"))
    return " ".join(_VARYING.sub("#", "\n".join(lines)).split())


def is_as_shown(output, shown):
    parts = (re.escape(part.strip()) for part in _plain(shown).split("…"))
    return bool(re.fullmatch(".*".join(parts), _plain(output)))


def run(command, folder, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        ["bash", "-c", command],
        cwd=folder,
        env=os.environ | {"PATH": path, "PYTHONUNBUFFERED": "1"} | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def steps_of(page, folder):
    """Saves the page's files in turn, and yields each command with the output that is shown."""
    blocks = blocks_of(page)
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        if block.file:
            (folder / block.file).write_text(block.text, encoding="utf-8")
        elif block.language == "console":
            yield from commands_of(block)
        elif block.language == "python":
            (folder / "example.py").write_text(block.text, encoding="utf-8")
            has_output = following and following.language == "text"
            yield "python example.py", following.text if has_output else "…"


def follow(page, folder, **variables):
    """A command may fail only if the page then shows its status."""
    status, output = 0, ""
    for command, shown in steps_of(page, folder):
        if command == "echo $?":
            status, output = 0, str(status)
        else:
            assert status == 0, output
            done = run(command, folder, **variables)
            status, output = done.returncode, done.stdout
        assert is_as_shown(output, shown), f"$ {command}\n{output}\nThe page shows:\n{shown}"
    assert status == 0, output
