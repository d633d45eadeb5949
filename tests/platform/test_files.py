from pathlib import Path

import pytest

from lemmacheck import BadInput
from lemmacheck.files import MANIFEST, file_name, write_certificate, write_files

CERTIFICATE = '{"format":"lemmacheck-certificate"}'


def contents(folder):
    return {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*") if p.is_file() and p.name != MANIFEST}


def test_ids_become_distinct_names_inside_the_folder(tmp_path):
    ids = ["a/b", "a%2Fb", "../up", "..", ".hidden", "a\\b", "a\0", "\ud800", "é" * 300, "é" * 301, "a~2"]
    for id in ids:
        write_certificate(tmp_path / f"{file_name(id)}.json", CERTIFICATE)
    assert len([path for path in tmp_path.iterdir() if path.is_file() and path.name[0] != "."]) == len(ids)
    assert [file_name(id) for id in ("eq:var", "theorem-3.1", "équation_2")] == ["eq:var", "theorem-3.1", "équation_2"]


def test_a_certificate_replaces_only_a_certificate(tmp_path):
    write_certificate(tmp_path / "a.json", CERTIFICATE)
    write_certificate(tmp_path / "a.json", CERTIFICATE + "\n")
    (tmp_path / "mine.json").write_text("{}")
    with pytest.raises(BadInput, match="did not write"):
        write_certificate(tmp_path / "mine.json", CERTIFICATE)
    assert contents(tmp_path) == {"a.json": CERTIFICATE + "\n", "mine.json": "{}"}


def test_a_report_replaces_its_own_files_and_drops_stale_ones(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    write_files(tmp_path, {"index.html": "1", "pages/old.html": "1", "edited.md": "1"})
    (tmp_path / "edited.md").write_text("mine now")
    write_files(tmp_path, {"index.html": b"2"})
    assert contents(tmp_path) == {"notes.txt": "mine", "index.html": "2", "edited.md": "mine now"}


def test_a_conflict_changes_nothing(tmp_path):
    write_files(tmp_path, {"a.md": "1", "b.md": "1"})
    (tmp_path / "b.md").write_text("edited")
    with pytest.raises(BadInput, match="b.md"):
        write_files(tmp_path, {"a.md": "2", "b.md": "2"})
    assert contents(tmp_path) == {"a.md": "1", "b.md": "edited"}


@pytest.mark.parametrize("make", [Path.touch, lambda path: path.symlink_to(path.parent)], ids=["file", "link"])
def test_whatever_stands_in_the_place_of_a_folder_is_a_conflict(tmp_path, make):
    make(tmp_path / "pages")
    with pytest.raises(BadInput, match="pages: lemmacheck did not write"):
        write_files(tmp_path, {"a.md": "1", "pages/deep/b.md": "1"})
    assert [path.name for path in tmp_path.iterdir()] == ["pages"]


def test_an_interrupted_report_can_be_written_again(tmp_path, monkeypatch):
    write_files(tmp_path, {"a.md": "1", "b.md": "1"})
    rename = type(tmp_path).replace

    def interrupted(draft, path):
        if path.name == "b.md":
            raise KeyboardInterrupt
        rename(draft, path)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(type(tmp_path), "replace", interrupted)
        write_files(tmp_path, {"a.md": "2", "b.md": "2"})
    assert contents(tmp_path) == {"a.md": "2", "b.md": "1"}
    write_files(tmp_path, {"a.md": "3", "b.md": "3"})
    assert contents(tmp_path) == {"a.md": "3", "b.md": "3"}
