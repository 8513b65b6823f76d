import shutil

from tests.corpora import ROOT
from tests.nightly.nights import set_up


def test_a_stored_broken_night_still_shows(coref, tmp_path):
    nightly, history = set_up(tmp_path), tmp_path / "history"
    assert coref(*nightly).status == 0
    shutil.copytree(ROOT / "tests/fixtures/broken-night-1", history / "broken")
    assert coref(*nightly).status == 0
    assert "key.jsonl: no such file or folder" in (history / "index.html").read_text()
