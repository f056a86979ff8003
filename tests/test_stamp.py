"""Stamping the setup cell and the launch links."""

import re
import shutil
import subprocess
import sys

import nbformat
import pytest

from tools import stamp
from tools.build_notebooks import ROOT, solutions

CELL = (ROOT / "tools/setup_cell.py").read_text("utf-8").strip()
LESSON = "01_world_cup_final.ipynb"
ADDRESS = "https://github.com/OWNER/NAME"
COLAB = "https://colab.research.google.com/github/OWNER/NAME/blob/main/notebooks/"
BINDER = "https://mybinder.org/v2/gh/OWNER/NAME/main?urlpath=lab/tree/notebooks/"
README = "Before\n<!-- launch links -->\n<!-- end of launch links -->\nAfter\n"


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(ROOT / "tools", tmp_path / "tools")
    (tmp_path / "solutions").mkdir()
    shutil.copy(ROOT / "solutions" / LESSON, tmp_path / "solutions")
    (tmp_path / "README.md").write_text(README)
    assert run(tmp_path, "").returncode == 0
    return tmp_path


def run(checkout, address):
    cell = re.sub(r'ADDRESS = ".*"', f'ADDRESS = "{address}"', CELL)
    (checkout / "tools/setup_cell.py").write_text(cell)
    command = [sys.executable, "-m", "tools.stamp"]
    return subprocess.run(command, cwd=checkout, capture_output=True, text=True)


def contents(checkout):
    names = ["README.md", f"solutions/{LESSON}", f"notebooks/{LESSON}"]
    return [(checkout / name).read_text("utf-8") for name in names]


@pytest.mark.parametrize("path", solutions(), ids=lambda path: path.stem)
def test_solution_is_stamped(path):
    notebook = nbformat.read(path, 4)
    stamp.stamp(notebook, path.name, CELL, stamp.repository(CELL))
    assert notebook == nbformat.read(path, 4), "run python -m tools.stamp"


def test_readme_is_stamped():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert stamp.README_BLOCK.search(readme)
    assert stamp.with_links(readme, stamp.repository(CELL)) == readme


def test_an_address_adds_links_once_and_clearing_it_removes_them(checkout):
    plain = contents(checkout)
    assert not re.search("colab.research|mybinder", "".join(plain))
    run(checkout, ADDRESS + ".git")
    linked = contents(checkout)
    links = f"[Open in Colab]({COLAB}{LESSON})", f"[Open in Binder]({BINDER}{LESSON})"
    assert f"| 1. The World Cup final | {links[0]} | {links[1]} |\n" in linked[0]
    for text in linked[1:]:
        cells = nbformat.reads(text, 4).cells
        assert cells[0].source.startswith(f"# 1. The World Cup final\n\n{' · '.join(links)}\n\n")
        assert f'ADDRESS = "{ADDRESS}.git"' in cells[1].source
        onward = "02_more_evidence.ipynb"
        assert f"]({onward}) ([on Colab]({COLAB}{onward}))" in cells[-1].source
    run(checkout, ADDRESS + ".git")
    assert contents(checkout) == linked
    run(checkout, "")
    assert contents(checkout) == plain


def test_an_address_outside_github_is_fetched_but_not_linked(checkout):
    assert run(checkout, "file:///srv/course").stdout.startswith("No launch links")
    readme, solution, _ = contents(checkout)
    assert readme == README and "file:///srv/course" in solution and "mybinder" not in solution


@pytest.mark.parametrize("name", ["README.md", f"notebooks/{LESSON}"])
def test_nothing_is_written_over_work_or_without_markers(name, checkout):
    (checkout / name).write_text("my work")
    before = contents(checkout)
    assert run(checkout, ADDRESS).stderr.startswith("Nothing written.")
    assert contents(checkout) == before
