import os
import shutil

import pytest
from levelmill.corpus.inputs import find_inputs
from levelmill.corpus.places import open_place
from levelmill.rules.errors import UsageError

FILES = ["b.txt", "a [1].txt", "sub/c.txt", "sub/d.csv", ".git/e.txt", "out/f.txt", "_SUCCESS", "photo.png"]


@pytest.fixture(params=["folder", "s3"])
def root(request, tmp_path):
    url = f"{request.getfixturevalue('bucket') if request.param == 's3' else tmp_path}/in"
    for name in FILES:
        open_place(url).replace(name, b"Some text.")
    return url


def test_files_folders_and_globs(root, caplog):
    def found(*patterns):
        files = find_inputs([root + pattern for pattern in patterns], exclude=f"{root}/out")
        return [file.url.removeprefix(f"{root}/") for file in files]

    assert found("") == ["a [1].txt", "b.txt", "sub/c.txt", "sub/d.csv"]
    assert "Left out 1 file" in caplog.text
    assert found("/*.txt") == ["a [1].txt", "b.txt"]
    assert found("/**/*.txt") == ["a [1].txt", "b.txt", "sub/c.txt"]
    assert found("/s*") == ["sub/c.txt", "sub/d.csv"]
    assert found("/a [1].txt") == ["a [1].txt"]
    assert found("/sub/c.txt", "/sub/") == ["sub/c.txt", "sub/d.csv"]
    with pytest.raises(UsageError, match=r"no input file found at .*/none\.txt"):
        found("/b.txt", "/none.txt")
    with pytest.raises(UsageError, match=r"photo\.png: an input's name must end in \.jsonl"):
        found("/photo.png")


@pytest.mark.parametrize(
    ("name", "tool"), [("a.docx", "pandoc"), ("a.HTML", "pandoc"), ("a.pdf", "pdftotext")]
)
def test_a_document_format_is_refused_with_the_way_to_convert_it(tmp_path, name, tool):
    (tmp_path / name).touch()
    with pytest.raises(UsageError, match=f"convert it first, with `{tool} "):
        find_inputs([str(tmp_path / name)])


def test_name_and_fingerprint_follow_the_content_alone(tmp_path, monkeypatch):
    def seen(pattern):
        return [(file.name, file.fingerprint) for file in find_inputs([pattern])]

    (tmp_path / "one").mkdir()
    (tmp_path / "one/a.txt").write_text("Some text.")
    before = seen(f"{tmp_path}/one/a.txt")
    shutil.copytree(tmp_path / "one", tmp_path / "two")
    monkeypatch.chdir(tmp_path / "two")
    os.utime("a.txt", (0, 0))
    assert seen("a.txt") == seen(".") == before
    (tmp_path / "two/a.txt").write_text("Same size.")
    assert seen("a.txt") != before


def test_files_of_one_name_in_two_folders_stay_apart(tmp_path):
    for folder in "ab":
        open_place(str(tmp_path)).replace(f"{folder}/x.txt", b"Text.")
    files = find_inputs([f"{tmp_path}/b/x.txt", f"{tmp_path}/a/x.txt"])
    assert [file.name for file in files] == ["a/x.txt", "b/x.txt"]
