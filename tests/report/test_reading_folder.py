"""The folder beside a large reading page is published, replaced and removed with that page."""

import json
from pathlib import Path

import pytest

from coref_lib.report import reading
from coref_pipelines.io.files import storage
from coref_pipelines.io.outputs import reading_page

PAGE, FOLDER = "out/page.html", "out/page.html.files"


@pytest.fixture
def predict(coref, tmp_path, monkeypatch):
    """With more than two documents, the page needs its folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(reading, "PART_BYTES", 1)
    monkeypatch.setattr(reading_page, "_MOST_PARTS", 2)

    def run(count, *flags):
        rows = (json.dumps({"id": f"row\n{n}", "text": "Ann ran. She won."}) for n in range(count))
        Path("rows.jsonl").write_text("\n".join(rows))
        return coref("predict", "rows.jsonl", "--model", "fast", "--html", PAGE, *flags)

    return run


def written():
    return {str(path): path.is_file() and path.read_bytes() for path in Path("out").rglob("*")}


def names_for(count):
    scripts = (
        f"{FOLDER}/{kind}-{n}.js" for kind in ("catalogue", "documents") for n in range(count)
    )
    return {PAGE, FOLDER, f"{FOLDER}/manifest.json", *scripts}


def test_nothing_of_an_earlier_page_stays(predict):
    assert f"are in {FOLDER}" in predict(5).err
    assert written().keys() == names_for(5)
    assert predict(3, "--overwrite").status == 0
    assert written().keys() == names_for(3)
    assert FOLDER not in predict(2, "--overwrite").err
    assert written().keys() == {PAGE}


def test_only_a_page_with_a_folder_may_load_scripts(predict):
    predict(2)
    assert "strict-dynamic" not in Path(PAGE).read_text()
    predict(3, "--overwrite")
    assert "strict-dynamic" in Path(PAGE).read_text()


def test_the_folder_is_not_replaced_unasked(predict):
    predict(3)
    Path(PAGE).unlink()
    before = written()
    assert "pass --overwrite" in predict(1).err
    assert written() == before


def test_a_users_files_are_never_removed(predict):
    predict(3)
    Path(FOLDER, "notes.txt").write_text("mine")
    assert predict(1, "--overwrite").status == 0
    assert written().keys() == {PAGE, FOLDER, f"{FOLDER}/notes.txt"}
    assert "files that coref did not write" in predict(3, "--overwrite").err


def test_another_output_cannot_take_the_folders_name(predict):
    assert "--html may need this name" in predict(1, "--texts", FOLDER).err


@pytest.mark.parametrize(("earlier", "later"), [(4, 3), (3, 1), (1, 3)])
def test_a_failure_to_publish_leaves_the_earlier_page_whole(predict, monkeypatch, earlier, later):
    predict(earlier)
    before, move = written(), storage.move

    def failing(source, target):
        if target == str(Path(PAGE).absolute()):
            raise OSError("the disk is full")
        move(source, target)

    monkeypatch.setattr(storage, "move", failing)
    assert "the disk is full" in predict(later, "--overwrite").err
    kept_to_resume = f"{PAGE}.partial"
    assert {p: data for p, data in written().items() if not p.startswith(kept_to_resume)} == before


def test_the_page_and_its_folder_are_not_read_back(predict, coref):
    predict(3)
    Path("out/story.txt").write_text("Tom sang. He bowed.")
    done = coref("predict", "out", "--model", "fast", "--out", "-")
    assert [json.loads(line)["id"] for line in done.out.splitlines()] == ["story"]
    assert "holds no documents" in coref("predict", FOLDER, "--out", "-").err
    part = f"{FOLDER}/documents-0.js"
    assert "holds the input" in coref("predict", part, "--html", PAGE, "--overwrite").err
