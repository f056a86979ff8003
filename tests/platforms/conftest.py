"""Slow tests, which install the course afresh as each platform would. They need Linux and git."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
EXECUTE = """
import json, sys, nbclient, nbformat
client = nbclient.NotebookClient(nbformat.read(sys.argv[1], 4), timeout=300)
client.widget_registry = {}  # while it mimics an output widget, nbclient can miss a reply
outputs = [cell.outputs for cell in client.execute().cells if cell.cell_type == "code"]
print(json.dumps(["".join(out.get("text", "") for out in cell) for cell in outputs]))
"""


class Machine:
    """Runs commands as a user would, who has no PYTHONPATH and no Jupyter settings."""

    python313 = os.environ.get("PYTHON313", "python3.13")

    def __init__(self, home):
        self.home = home
        self.env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        for name in "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR":
            self.env[name] = str(home / name.lower())

    def run(self, *command, cwd=None, status=0, **env):
        options = {"cwd": cwd or self.home, "env": self.env | env, "text": True, "timeout": 1800}
        result = subprocess.run([*map(str, command)], capture_output=True, **options)
        assert result.returncode == status, result.stdout + result.stderr
        return result.stdout

    def execute(self, python, notebook):
        """What each code cell prints, in a new kernel that starts in the notebook's folder."""
        return json.loads(self.run(python, "-P", "-c", EXECUTE, notebook, cwd=notebook.parent))

    def venv(self, name, *packages, python=sys.executable):
        """A new environment's Python."""
        self.run(python, "-m", "venv", name)
        python = self.home / name / "bin" / "python"
        if packages:
            self.run(python, "-m", "pip", "install", "--no-compile", *packages)
        return python

    @contextmanager
    def lab(self, *command, **env):
        """Run a command that starts JupyterLab, and give the page that it opens in the browser."""
        opened, log, browser = (self.home / name for name in ("opened", "lab.log", "browser"))
        opened.unlink(missing_ok=True)
        browser.write_text(f'#!/bin/sh\necho "$1" > "{opened}.part"\nmv "{opened}.part" "{opened}"')
        browser.chmod(0o755)
        settings = Path(self.env["JUPYTER_CONFIG_DIR"])
        settings.mkdir(exist_ok=True)
        (settings / "jupyter_server_config.py").write_text(
            "c.LabApp.news_url = None\n"  # nothing is to be fetched from outside
            "c.LabApp.check_for_updates_class = 'jupyterlab.NeverCheckForUpdate'\n"
            "c.LabApp.extension_manager = 'readonly'\n"
        )
        env = self.env | env | {"BROWSER": str(browser)}
        with log.open("w") as output:
            options = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            server = subprocess.Popen(
                command, cwd=self.home, env=env, start_new_session=True, **options
            )
        try:
            deadline = time.monotonic() + 180
            while not opened.exists():
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            redirect = Path(opened.read_text().strip().removeprefix("file://")).read_text()
            yield redirect.partition('href="')[2].partition('"')[0]
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGTERM)
            server.wait()


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    yield Machine(home)
    shutil.rmtree(home, ignore_errors=True)  # each environment takes about a gigabyte


@pytest.fixture(scope="module")
def clone(machine):
    """The files of this checkout, edits included, as a new git repository."""
    folder = machine.home / "the course"
    listed = machine.run("git", "ls-files", "-coz", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    author = ["-c", "user.name=Test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for command in ["init", "-b", "main"], ["add", "."], [*author, "commit", "-m", "Copy"]:
        machine.run("git", *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(machine, clone):
    """Built by way of the source distribution, which is thereby tested too."""
    machine.run(sys.executable, "-m", "build", "--outdir", "dist", clone)
    return next((machine.home / "dist").glob("*.whl"))


@pytest.fixture
def download(request):
    """The option that lets a nested pytest fetch the internationals, if this one may."""
    return ["--download"] if request.config.getoption("download") else []
