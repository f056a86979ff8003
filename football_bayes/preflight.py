"""The pre-flight check: do what a lesson does, in a real kernel, and say what to fix."""

import sys
import tempfile
from pathlib import Path

from . import COURSE, installed, load_utils, requirements

REINSTALL = "Install the course again, in a new virtual environment (in a checkout, delete .venv)."
# What is tried in the kernel: a name, the code, and what to do if it fails.
TRIALS = [
    (
        "Jupyter runs the course's code",
        "import football_bayes; utils = football_bayes.load_utils(); utils.setup()",
        "Look at `jupyter kernelspec list`: python3 must be the Python that has the course.",
    ),
    (
        "Match results load",
        "assert len(utils.load_premier_league('2015-16')) == 380",
        REINSTALL,
    ),
    (
        "Figures and sliders work",
        "import empiricaldist, seaborn, matplotlib.pyplot as plt\n"
        "utils.slider(lambda n: None, n=(0, 2, 1)); plt.plot([0, 1]); plt.show()",
        REINSTALL,
    ),
    (
        "The sampler finds a known answer",
        "import numpyro, numpyro.distributions as dist\n"
        "def model():\n"
        "    rate = numpyro.sample('rate', dist.Gamma(1.4, 1.0))\n"
        "    numpyro.sample('goals', dist.Poisson(rate), obs=4)\n"
        "assert abs(utils.sample(model)['rate'].mean() - 2.7) < 0.25",
        "JAX needs 64-bit Python and, on Windows, the Microsoft Visual C++ Redistributable. On "
        "an Apple-silicon Mac it needs an arm64 Python. Lessons 1 to 3 work without JAX.",
    ),
]


def report(name: str, fault: str = "", remedy: str = "") -> bool:
    print(f"FIX  {name}\n     {fault}\n     {remedy}" if fault else f"ok   {name}", flush=True)
    return not fault


def packages_are_there() -> bool:
    name = f"Python {sys.version.split()[0]} has the course's packages"
    if missing := [package for package in requirements() if not installed(package)]:
        return report(name, f"Missing: {', '.join(missing)}.", REINSTALL)
    try:
        load_utils()
    except Exception as error:
        return report(name, f"{type(error).__name__}: {error}", REINSTALL)
    return report(name)


def work_can_be_saved(folder: Path) -> bool:
    name = "Your work can be saved"
    try:
        nearest = next(place for place in [folder, *folder.parents] if place.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        return report(name, f"{folder}: {error.strerror}.", "Use a folder of your own.")
    return report(name)


def kernel_works() -> bool:
    from nbclient import NotebookClient
    from nbformat.v4 import new_code_cell, new_notebook

    cells = [new_code_cell(code) for _, code, _ in TRIALS]
    client = NotebookClient(new_notebook(cells=cells), kernel_name="python3", timeout=60)
    client.extra_arguments = ["--log-level=ERROR"]
    name, _, remedy = TRIALS[0]
    try:
        with client.setup_kernel(cwd=COURSE):
            for number, cell in enumerate(cells):
                name, _, remedy = TRIALS[number]
                client.execute_cell(cell, number)
                report(name)
    except Exception as error:  # one from a cell carries the name and text of what was raised
        kind = getattr(error, "ename", type(error).__name__)
        return report(name, f"{kind}: {getattr(error, 'evalue', error)}", remedy)
    return True


def ready(folder: Path) -> bool:
    """Print a line for each trial, and say whether all of them passed."""
    passed = all([work_can_be_saved(folder), packages_are_there() and kernel_works()])
    print("Ready." if passed else "Not ready. Fix the above, then check again.")
    return passed
