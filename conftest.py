import os
from pathlib import Path

import pytest

os.environ.setdefault("TQDM_DISABLE", "1")  # progress bars would differ from the stored outputs

ROOT = Path(__file__).resolve().parent
SHARED = ROOT.parent / "shared" / "data"
# Kernels and commands that the tests start must import this checkout's utils.
os.environ["PYTHONPATH"] = str(ROOT)
if (SHARED / "internationals").exists():
    os.environ.setdefault("FOOTBALL_BAYES_DATA", str(SHARED / "internationals"))

NO_INTERNATIONALS = (
    "needs the internationals: add --download, or run utils.load_internationals() once, "
    "or point FOOTBALL_BAYES_DATA at a folder that holds them (docs/data.md)"
)


def pytest_addoption(parser):
    parser.addoption("--download", action="store_true", help="let tests fetch the internationals")


def pytest_configure(config):
    config.option.nbval_sanitize_with = str(ROOT / "tests" / "nbval.cfg")


@pytest.hookimpl(tryfirst=True)  # before xdist reads the marks
def pytest_collection_modifyitems(items):
    """Keep a notebook's cells, or a platform's tests, on one worker. The rest spread freely."""
    for item in items:
        if item.path.suffix == ".ipynb" or item.path.parent.name == "platforms":
            item.add_marker(pytest.mark.xdist_group(item.path.stem))


def unavailable(reason):
    """Skip for want of something outside the repository. CI has it all, so there it fails."""
    if os.environ.get("FOOTBALL_BAYES_NO_SKIPS"):
        pytest.fail(reason)
    pytest.skip(reason)


def pytest_runtest_setup(item):
    from utils import datasets

    if "project_world_cup" in item.nodeid and not item.config.getoption("download"):
        if not all((datasets.download_folder() / name).exists() for name in datasets.SHA256):
            unavailable(NO_INTERNATIONALS)


@pytest.fixture
def shared():
    if not SHARED.exists():
        unavailable("needs third-party files that cannot be bundled, in ../shared/data")
    return SHARED
