import doctest
import inspect
import re
from importlib.util import find_spec

import pytest

import utils
from conftest import ROOT, unavailable

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = ROOT / "docs" / "reference.md"


@pytest.mark.filterwarnings("ignore")
def test_the_reference_examples_give_what_they_show():
    if not find_spec("arviz"):
        unavailable("one example needs ArviZ: pip install arviz")
    results = doctest.testfile(str(REFERENCE), module_relative=False, encoding="utf-8")
    assert results.attempted and not results.failed


def test_the_reference_names_everything_public():
    names = [n for n, value in vars(utils).items() if n[0] != "_" and not inspect.ismodule(value)]
    text = REFERENCE.read_text("utf-8")
    assert [name for name in names if not re.search(rf"[`.]{name}\b", text)] == []


@pytest.mark.parametrize(
    "page", PAGES + sorted(ROOT.glob("solutions/*.ipynb")), ids=lambda p: p.name
)
def test_no_link_within_the_project_is_dead(page):
    links = re.findall(r"\]\(([\w./-]+\.\w+)(?:#[\w-]+)?\)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
