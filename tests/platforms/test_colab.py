"""A lone notebook on Python 3.13 with Colab's versions, and a stand-in for google.colab."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from tools.build_notebooks import ROOT
from utils.exercises import exercises_of

EXERCISES = len(exercises_of("1"))

VERSIONS = ROOT / "tests" / "colab-constraints.txt"
STAND_IN = """
import os, shutil, sys, types

def upload():
    name = os.path.basename({file!r}).replace("-any.", "-any (1).")  # as a second download is named
    shutil.copy({file!r}, name)
    return {{name: open(name, "rb").read()}}

sys.modules["google.colab"] = types.ModuleType("google.colab")
sys.modules["google.colab"].files = types.SimpleNamespace(upload=upload)
sys.modules["google.colab"].output = None  # JAX imports this when it sees Colab
"""
LAST_CELL = """
import jax, numpyro
print(jax.__version__, jax.config.jax_platforms, len(utils.load_premier_league("2015-16")))
"""
ASKS = "Upload the course's zip file or wheel.\n"
INSTALLS = "Installing empiricaldist, numpyro.\n"


@pytest.fixture(scope="module")
def python(machine):
    tools = ["nbclient", "nbval", "pytest-xdist"]
    return machine.venv("colab", "-r", VERSIONS, *tools, python=machine.python313)


def run_alone(machine, python, folder, address="", file=""):
    """What each code cell of lesson 1 prints in a new kernel, less the stand-in's."""
    notebook = nbformat.read(ROOT / "solutions/01_world_cup_final.ipynb", 4)
    setup = next(cell for cell in notebook.cells if cell.cell_type == "code")
    before, _, after = setup.source.partition("ADDRESS = ")
    setup.source = before + f"ADDRESS = {address!r}\n" + after.partition("\n")[2]
    notebook.cells.insert(0, new_code_cell(STAND_IN.format(file=str(file))))
    notebook.cells.append(new_code_cell(LAST_CELL))
    nbformat.write(notebook, folder / "lone.ipynb")
    return machine.execute(python, folder / "lone.ipynb")[1:]


@pytest.mark.parametrize("route", ["git", "zip", "wheel"])
def test_lone_notebook_adds_only_what_is_missing(route, machine, python, clone, wheel, tmp_path):
    archive = machine.home / "main.zip"
    machine.run("git", "archive", "--prefix=football-bayes-main/", "-o", archive, "HEAD", cwd=clone)
    machine.run(python, "-m", "pip", "uninstall", "-y", "empiricaldist", "numpyro")
    before = set(machine.run(python, "-m", "pip", "freeze").split())

    address = clone.as_uri() if route == "git" else ""
    file = {"git": "", "zip": archive, "wheel": wheel}[route]
    printed = run_alone(machine, python, tmp_path, address, file)
    assert printed[0] == (INSTALLS if route == "git" else ASKS + INSTALLS)
    assert printed[-2:] == [f"Score: {EXERCISES} of {EXERCISES} right.\n", "0.7.2 cpu 380\n"]

    after = set(machine.run(python, "-m", "pip", "freeze").split())
    assert before <= after
    added = {line.partition("==")[0] for line in after - before}
    assert added - {"multipledispatch"} == {"empiricaldist", "numpyro"}
    assert run_alone(machine, python, tmp_path)[0] == ""  # after a restart: nothing to fetch


def test_every_solution_passes(machine, python, clone, download):
    machine.run(python, "-m", "pip", "install", "-c", VERSIONS, "empiricaldist", "numpyro")
    machine.run(python, "-m", "pytest", "-q", "solutions", *download, cwd=clone)
