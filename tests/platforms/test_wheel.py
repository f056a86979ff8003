"""The football-bayes command, installed from a wheel and from a git URL."""

import json
from urllib.request import urlopen

import pytest

from utils.exercises import exercises_of

EXERCISES = len(exercises_of("1"))

LESSON = "notebooks/01_world_cup_final.ipynb"


def notebooks_in(folder):
    paths = [*folder.glob("notebooks/*.ipynb"), *folder.glob("solutions/*.ipynb")]
    return {path.relative_to(folder): path.read_bytes() for path in paths}


@pytest.fixture(scope="module")
def scripts(machine, wheel):
    return machine.venv("from-wheel", wheel).parent


def test_wheel_copies_the_course_and_a_solution_runs_beside_a_stranger(machine, clone, scripts):
    machine.run(scripts / "football-bayes", "mine", "--no-launch")
    mine = machine.home / "mine"
    assert notebooks_in(mine) == notebooks_in(clone)
    (mine / "solutions/utils.py").write_text("raise SystemExit('the wrong utils')")
    printed = machine.execute(scripts / "python", mine / "solutions/01_world_cup_final.ipynb")
    assert (printed[0], printed[-1]) == ("", f"Score: {EXERCISES} of {EXERCISES} right.\n")


def test_wheel_passes_the_preflight_check(machine, scripts):
    assert machine.run(scripts / "football-bayes", "--check").endswith("\nReady.\n")


def test_command_opens_lesson_1_in_the_default_folder(machine, scripts):
    with machine.lab(scripts / "football-bayes") as url:
        assert f"/lab/tree/{LESSON}?token=" in url
        with urlopen(url.replace("/lab/tree/", "/files/")) as served:
            assert json.load(served) == json.loads(
                (machine.home / "football-bayes" / LESSON).read_bytes()
            )


def test_git_url_gives_the_same_course(machine, clone):
    scripts = machine.venv("from-git", "--no-deps", f"git+{clone.as_uri()}").parent
    machine.run(scripts / "football-bayes", "theirs", "--no-launch")
    assert notebooks_in(machine.home / "theirs") == notebooks_in(clone)
    printed = machine.run(scripts / "football-bayes", "--check", status=1)
    assert "Missing: empiricaldist, ipywidgets, jupyterlab," in printed
