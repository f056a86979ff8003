"""Copy the course's notebooks and solutions into a folder, and open lesson 1 in JupyterLab."""

import argparse
import sys
from pathlib import Path

from . import COURSE, load_utils
from .preflight import ready

FIRST_LESSON = "notebooks/01_world_cup_final.ipynb"


def copy_course(folder: Path) -> None:
    """Add the notebooks that the folder lacks. A file that is already there is never touched."""
    copied = kept = 0
    for part in "notebooks", "solutions":
        (folder / part).mkdir(parents=True, exist_ok=True)
        for source in sorted((COURSE / part).glob("*.ipynb")):
            if (target := folder / part / source.name).exists():
                kept += 1
            else:  # in two steps, so that a full disk leaves no stub to be kept next time
                partial = target.with_name(f".{target.name}.part")
                partial.write_bytes(source.read_bytes())
                partial.rename(target)
                copied += 1
    print(f"{folder}: copied {copied}, and kept {kept} already there.", flush=True)


def launch(folder: Path) -> None:
    from jupyterlab.labapp import LabApp

    page = f"--LabApp.default_url=/lab/tree/{FIRST_LESSON}"
    LabApp.launch_instance(["--allow-root", f"--ServerApp.root_dir={folder}", page])


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="football-bayes", description=__doc__)
    parser.add_argument(
        "folder", nargs="?", type=Path, default="football-bayes", help="default: %(default)s"
    )
    parser.add_argument("--no-launch", action="store_true", help="only copy")
    parser.add_argument("--check", action="store_true", help="only test that this machine is ready")
    options = parser.parse_args(arguments)
    folder = options.folder.expanduser().resolve()
    if options.check:
        sys.exit(0 if ready(folder) else 1)
    try:
        copy_course(folder)
    except OSError as error:
        sys.exit(f"Could not copy the course into {folder}: {error.strerror}. Name another folder.")
    if not options.no_launch:
        try:
            load_utils()
        except ImportError as error:
            sys.exit(f"{error}\nRun football-bayes --check to see what to fix.")
        launch(folder)
