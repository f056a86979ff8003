"""Binder, as nearly as is possible without Docker."""

import os
import subprocess
from contextlib import chdir

import pytest
from repo2docker.app import Repo2Docker

from tools.build_notebooks import solutions
from utils.exercises import exercises_of

EXERCISES = len(exercises_of("1"))

SERVER_MB = 250  # allowed for JupyterLab, which shares Binder's 2 GB with the kernel


@pytest.fixture(scope="module")
def buildpack(clone):
    app = Repo2Docker()
    with chdir(clone):
        candidates = (kind(base_image=app.base_image) for kind in app.buildpacks)
        chosen = next(candidate for candidate in candidates if candidate.detect())
        chosen.platform = "linux/amd64"
        return {
            "name": type(chosen).__name__,
            "python": chosen.python_version,
            "files": list(chosen.get_build_script_files()),
            "before the copy": [script for _, script in chosen.get_preassemble_scripts()],
            "after the copy": [script for _, script in chosen.get_assemble_scripts()],
        }


@pytest.fixture(scope="module")
def python(machine, clone, buildpack):
    python = machine.venv("binder", python=machine.python313)
    for script in buildpack["after the copy"]:
        machine.run("sh", "-c", script, cwd=clone, KERNEL_PYTHON_PREFIX=str(python.parents[1]))
    machine.run(python, "-m", "pip", "install", "nbval", "pytest-xdist")
    return python


def test_repo2docker_installs_the_requirements_on_python_313(buildpack):
    assert (buildpack["name"], buildpack["python"]) == ("PythonBuildPack", "3.13")
    assert "conda/environment.py-3.13-linux-64.lock" in buildpack["files"]
    # binder/requirements.txt refers to a file that is there only once the repository is copied.
    assert not any("requirements.txt" in script for script in buildpack["before the copy"])
    assert any('-r "binder/requirements.txt"' in script for script in buildpack["after the copy"])


def test_lesson_1_finds_the_course_though_it_is_not_installed(machine, clone, python):
    printed = machine.execute(python, clone / "notebooks/01_world_cup_final.ipynb")
    assert printed[0] == "" and printed[-1].startswith(f"Score: 0 of {EXERCISES} right.")


@pytest.mark.parametrize("path", solutions(), ids=lambda path: path.stem)
def test_solution_passes_on_one_cpu_in_2_gb(path, machine, clone, python, download, tmp_path):
    one_cpu = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
    command = [*one_cpu, python, "-m", "pytest", "-q", f"solutions/{path.name}", *download]
    env = machine.env | {"XDG_CACHE_HOME": str(tmp_path)}  # Binder starts with nothing compiled
    with (tmp_path / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=clone, env=env, stdout=log, stderr=log)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    assert process.returncode == 0, (tmp_path / "log").read_text()
    megabytes = usage.ru_maxrss // 1024  # of the largest process, which is the kernel
    print(f"Peak memory: {megabytes} MB")
    assert megabytes < 2048 - SERVER_MB
