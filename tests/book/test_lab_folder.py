"""What a reader saves in notebooks/ is safe, and troubles no check."""

import shutil
import subprocess
import sys

import nbformat
import notebooks
import pytest
import yaml
from lab import update
from nbformat.v4 import new_code_cell, new_notebook


def edition(text):
    return {name: new_notebook(cells=[new_code_cell(text, id="a")]) for name in "ab"}


def test_an_untouched_or_missing_copy_is_brought_up_to_date(tmp_path):
    update(tmp_path, edition("old"))
    opened = notebooks.read(tmp_path / "a.ipynb")
    opened.metadata.language_info = {"name": "python", "version": "3.99"}
    nbformat.write(opened, tmp_path / "a.ipynb")
    (tmp_path / "b.ipynb").unlink()
    assert update(tmp_path, edition("new")) == []
    for name in "ab":
        assert notebooks.read(tmp_path / f"{name}.ipynb").cells[0].source == "new"


@pytest.mark.parametrize("forgotten", [False, True])
@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(b"old", b"mine"),
        lambda text: text.replace(b'"execution_count": null', b'"execution_count": 1'),
        lambda text: text[:40] + b"\xff",
        lambda text: b"[]",
        lambda text: b"",
    ],
)
def test_a_changed_copy_is_kept(tmp_path, change, forgotten):
    update(tmp_path, edition("old"))
    copy, own = tmp_path / "a.ipynb", tmp_path / "own.ipynb"
    work = change(copy.read_bytes())
    copy.write_bytes(work)
    own.write_bytes(work)
    if forgotten:
        shutil.rmtree(tmp_path / ".as-written")
    for text in "old", "new", "new":
        assert update(tmp_path, edition(text)) == ["a.ipynb"]
        assert copy.read_bytes() == own.read_bytes() == work


def test_a_readers_files_fail_no_check_even_without_git(tmp_path):
    shutil.copy(notebooks.ROOT / "pyproject.toml", tmp_path)
    for folder in "notebooks", "tests":
        (tmp_path / folder).mkdir()
    for name in "test_mine.py", "conftest.py", "__init__.py", "mine.ipynb":
        (tmp_path / "notebooks" / name).write_text("not ( Python")
    (tmp_path / "tests/test_it.py").write_text(
        "import notebooks\nimport pytest\n\nNAMES = notebooks, pytest\n"
    )
    for check in "ruff check .", "ruff format --check .":
        subprocess.run([sys.executable, "-m", *check.split()], cwd=tmp_path, check=True)
    (tmp_path / "tests/test_it.py").write_text("def test_it():\n    pass\n")
    subprocess.run([sys.executable, "-m", "pytest", "."], cwd=tmp_path, check=True)
    config = yaml.safe_load((notebooks.ROOT / "_config.yml").read_text("utf-8"))
    assert "notebooks" in config["exclude_patterns"]
