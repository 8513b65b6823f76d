import os
import subprocess
import sys

import pytest

from coref_lib.runtime import kernel_cache
from coref_lib.runtime.kernels import kernel


def double(number):
    return 2 * number


def compilations():
    """In a process that had not met the kernel before."""
    compiled = kernel(double)
    assert compiled(21) == 42
    return sum(compiled.stats.cache_misses.values())


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(kernel_cache, "cache_folder", lambda: tmp_path / "cache")
    return tmp_path / "cache"


def test_a_callee_is_compiled_once_for_all_constants(folder):
    callee = kernel(double)
    assert kernel(lambda: callee(1) + callee(2))() == 6 and len(callee.signatures) == 1


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-9], lambda d: d[:900] + bytes([d[900] ^ 1]) + d[901:]],
)
def test_a_damaged_cache_is_rebuilt(folder, damage):
    assert [compilations(), compilations()] == [1, 0]
    (path,) = folder.glob("*.kernel")
    path.write_bytes(damage(path.read_bytes()))
    assert [compilations(), compilations()] == [1, 0]


def test_a_read_only_cache_is_used_if_it_is_filled(folder, monkeypatch):
    def refuse(*arguments, **options):
        raise PermissionError  # as for anyone but root

    with monkeypatch.context() as patch:
        patch.setattr(type(folder), "write_bytes", refuse)
        assert [compilations(), compilations()] == [1, 1]
    compilations()
    monkeypatch.setattr(type(folder), "write_bytes", refuse)
    monkeypatch.setattr(type(folder), "mkdir", refuse)
    assert compilations() == 0


COMPILING = """
from coref_lib.mentions.head_words import np, numbered
from coref_lib.runtime.kernel_cache import announce_compiling
announce_compiling(print)
numbered(np.arange(3))
print("compiled" if numbered.stats.cache_misses else "loaded")
"""


def test_of_several_processes_one_compiles_and_one_says_so(tmp_path):
    command, empty = [sys.executable, "-c", COMPILING], {"NUMBA_CACHE_DIR": str(tmp_path)}
    started = [
        subprocess.Popen(command, env=os.environ | empty, stdout=subprocess.PIPE, text=True)
        for _ in range(3)
    ]
    said = [line.split()[0] for p in started for line in p.communicate()[0].splitlines()]
    assert sorted(said) == ["Compiling", "compiled", "loaded", "loaded"]


def test_the_key_covers_all_that_kernels_import_and_no_more():
    covered = kernel_cache.modules_behind_kernels(dict(kernel_cache._sources()))
    compiled_in = (
        "approaches.approach",
        "features.layout",
        "mentions.vocabulary",
        "mentions.attributes",
    )
    assert {"coref_schemas.records", *(f"coref_lib.{name}" for name in compiled_in)} <= covered
    assert "coref_lib.report.pages" not in covered


def test_an_edit_to_a_schema_changes_the_key(monkeypatch):
    sources = dict(kernel_cache._sources())
    edited = sources | {"coref_schemas.records": sources["coref_schemas.records"] + b"#"}
    before = kernel_cache.cache_folder()
    monkeypatch.setattr(kernel_cache, "_sources", edited.items)
    assert kernel_cache.cache_folder.__wrapped__() != before
