"""Set the course up in .venv, then do one of three things. On Windows, write py for python3.

python3 start.py [JUPYTERLAB OPTIONS]    open lesson 1
python3 start.py test [PYTEST OPTIONS]   run the tests
python3 start.py check                   say whether this machine is ready
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        f"The course needs Python 3.11 or later, and this is {sys.version.split()[0]}. "
        "Install a newer one from python.org, and run this file with it."
    )

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STATE = VENV / "football-bayes.txt"  # what was installed, or UNFINISHED
UNFINISHED = "unfinished"
COMMANDS = {"test": ["pytest", "-n", "2"], "check": ["football_bayes", "--check"]}
LAB = [
    "jupyterlab",
    "--allow-root",
    f"--ServerApp.root_dir={ROOT}",
    "--LabApp.default_url=/lab/tree/notebooks/01_world_cup_final.ipynb",
]


def set_up() -> None:
    """Make .venv and install into it, unless that was done for these same requirements."""
    files = [(ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml")]
    wanted = hashlib.sha256(b"".join(files)).hexdigest()
    state = STATE.read_text() if STATE.exists() else None
    if state == wanted and PYTHON.exists():
        return
    print("Installing into .venv. This needs the internet, and takes a few minutes.", flush=True)
    if state == UNFINISHED or (state and not PYTHON.exists()):
        shutil.rmtree(VENV)  # we made it, and pip would take half a package for a whole one
    if not PYTHON.exists():
        VENV.mkdir(exist_ok=True)
        STATE.write_text(UNFINISHED)
        if subprocess.call([sys.executable, "-m", "venv", VENV]):
            sys.exit(
                "Python could not make a virtual environment. On Debian or Ubuntu, run "
                "`sudo apt install python3-venv`, then try again."
            )
    if subprocess.call([PYTHON, "-m", "pip", "install", "--editable", ".[test]"], cwd=ROOT):
        sys.exit(
            "The install failed, for the reason above. Check the connection and try again. "
            "To start afresh, delete the folder .venv."
        )
    STATE.write_text(wanted)


def main(arguments: list[str]) -> int:
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    if not arguments or arguments[0].startswith("-"):
        command = LAB + arguments
    elif arguments[0] in COMMANDS:
        command = COMMANDS[arguments[0]] + arguments[1:]
    else:
        sys.exit(f"There is no command {arguments[0]!r}.\n\n{__doc__}")
    try:
        set_up()
    except KeyboardInterrupt:
        sys.exit("\nStopped. Run the same command again to finish the install.")
    except OSError as error:
        sys.exit(f"Could not set up {VENV}: {error}")
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for JupyterLab or pytest to answer
    return subprocess.call([PYTHON, "-m", *command], cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
