"""The setup cell, the football-bayes command and start.py. tests/platforms installs them afresh."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

import football_bayes
import start
from football_bayes import command, preflight
from tools.build_notebooks import ROOT, solutions

CELL = (ROOT / "tools/setup_cell.py").read_text("utf-8")
WHERE = "\nprint(utils.__file__, len(utils.load_premier_league('2015-16')), 'jax' in sys.modules)"


def python(code, cwd, *path, flags=()):
    env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path))}
    options = {"cwd": cwd, "env": env, "capture_output": True, "text": True}
    return subprocess.run([sys.executable, *flags, "-c", code], **options)


@pytest.fixture
def site(tmp_path):
    """The two packages side by side, as in site-packages."""
    for package in "utils", "football_bayes":
        shutil.copytree(ROOT / package, tmp_path / "site" / package)
    return tmp_path / "site"


def test_cell_silently_finds_the_checkout_from_a_folder_inside_it():
    result = python(CELL + WHERE, ROOT / "notebooks")
    assert (result.stdout, result.stderr) == (f"{ROOT / 'utils/__init__.py'} 380 False\n", "")


@pytest.mark.parametrize("before", ["", "import utils, utils.plots\n"], ids=["on path", "imported"])
def test_cell_passes_over_a_strangers_utils(before, site, tmp_path):
    (tmp_path / "first/utils").mkdir(parents=True)
    for name in "__init__.py", "plots.py":
        (tmp_path / "first/utils" / name).write_text("")
    again = "\nfirst = utils\n" + CELL + "\nimport utils\nassert utils is first"
    result = python(before + CELL + again + WHERE, tmp_path, tmp_path / "first", site)
    assert (result.stdout, result.stderr) == (f"{site / 'utils/__init__.py'} 380 False\n", "")


@pytest.mark.parametrize("damage", [lambda path: path.write_text(""), Path.unlink])
def test_cell_explains_a_utils_overwritten_or_uninstalled_by_a_stranger(damage, site, tmp_path):
    damage(site / "utils/__init__.py")
    assert "pip uninstall utils football-bayes" in python(CELL, tmp_path, site).stderr


def test_cell_says_when_the_course_is_nowhere(tmp_path):
    assert "The course's code is not here." in python(CELL, tmp_path, flags=["-S"]).stderr


def test_cell_asks_for_an_upload_if_the_address_fails_and_rejects_another_zip(tmp_path):
    with ZipFile(tmp_path / "other.zip", "w") as other:
        other.writestr("notes.txt", "")
    colab = (
        "import sys, types; N = types.SimpleNamespace\n"
        "sys.modules['google.colab'] = N(files=N(upload=lambda: {'other.zip': b''}))\n"
    )
    cell = CELL.replace("\nMARK", f"\nADDRESS = {(tmp_path / 'gone').as_uri()!r}\nMARK")
    result = python(colab + cell, tmp_path, flags=["-S"])
    assert result.stdout == "Upload the course's zip file or wheel.\n"
    assert "The course's code is not here." in result.stderr


def test_colab_meets_every_lower_bound():
    from packaging.requirements import Requirement

    lines = (ROOT / "tests/colab-constraints.txt").read_text().splitlines()
    colab = dict(line.split("==") for line in lines if "==" in line)
    needed = football_bayes.requirements()
    assert "pandas" in needed.keys() & colab.keys()
    for name in needed.keys() & colab.keys():
        assert colab[name] in Requirement(needed[name]).specifier, name


def test_command_copies_what_is_missing_and_keeps_work(tmp_path, capsys):
    total = 2 * len(solutions())
    command.main([str(tmp_path), "--no-launch"])
    (tmp_path / command.FIRST_LESSON).write_text("my work")
    (solution := tmp_path / "solutions" / solutions()[0].name).unlink()
    command.main([str(tmp_path), "--no-launch"])
    assert (tmp_path / command.FIRST_LESSON).read_text() == "my work"
    assert solution.read_bytes() == solutions()[0].read_bytes()
    assert len([*tmp_path.glob("*/*")]) == total
    assert capsys.readouterr().out.splitlines() == [
        f"{tmp_path}: copied {total}, and kept 0 already there.",
        f"{tmp_path}: copied 1, and kept {total - 1} already there.",
    ]


def test_command_and_check_refuse_a_file_for_a_folder(tmp_path, capsys):
    (tmp_path / "file").write_text("")
    with pytest.raises(SystemExit, match="Could not copy the course into"):
        command.main([str(tmp_path / "file")])
    assert not preflight.work_can_be_saved(tmp_path / "file")
    assert capsys.readouterr().out.startswith("FIX  Your work can be saved")


def test_check_passes_here_and_writes_nothing(tmp_path, capsys):
    assert preflight.ready(tmp_path / "course")
    assert [line[:2] for line in capsys.readouterr().out.splitlines()] == ["ok"] * 6 + ["Re"]
    assert not any(tmp_path.iterdir())


def test_check_names_the_trial_that_fails(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(preflight, "TRIALS", [("One", "1", ""), ("Two", "1 / 0", "Do this.")])
    with pytest.raises(SystemExit, match="1"):
        command.main([str(tmp_path), "--check"])
    assert (
        "ok   One\nFIX  Two\n     ZeroDivisionError: division by zero\n     Do this.\nNot ready."
    ) in capsys.readouterr().out


def test_start_refuses_an_old_python(tmp_path):
    old = "import sys; sys.version_info = (3, 10, 0); import start"
    assert python(old, tmp_path, ROOT).stderr.startswith("The course needs Python 3.11 or later")


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """The modules that start.py runs, in a stand-in checkout. Those in `failing` fail."""

    class Calls(list):
        failing = ()

    def call(command, cwd=None):
        made.append(command[2])
        if command[2] == "venv" and "venv" not in made.failing:
            start.PYTHON.touch()
        return int(command[2] in made.failing)

    made, venv = Calls(), tmp_path / ".venv"
    for name in "requirements.txt", "pyproject.toml":
        (tmp_path / name).write_text("")
    places = {"ROOT": tmp_path, "VENV": venv, "PYTHON": venv / "python", "STATE": venv / "state"}
    for name, place in places.items():
        monkeypatch.setattr(start, name, place)
    monkeypatch.setattr(subprocess, "call", call)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    return made


def test_start_installs_once_and_again_when_the_requirements_change(calls, tmp_path):
    assert (start.main([]), start.main(["test"])) == (0, 0)
    (tmp_path / "requirements.txt").write_text("numpy")
    start.main(["check"])
    assert calls == ["venv", "pip", "jupyterlab", "pytest", "pip", "football_bayes"]


@pytest.mark.parametrize("step, advice", [("venv", "python3-venv"), ("pip", "install failed")])
def test_start_explains_a_failure_and_then_starts_afresh(step, advice, calls):
    calls.failing = [step]
    with pytest.raises(SystemExit, match=advice):
        start.main([])
    (half := start.VENV / "half a package").touch()
    calls.failing = []
    start.main([])
    assert calls[-3:] == ["venv", "pip", "jupyterlab"] and not half.exists()


def test_start_never_empties_an_environment_that_it_did_not_make(calls):
    start.VENV.mkdir()
    start.PYTHON.touch()
    calls.failing = ["pip"]
    for _ in range(2):
        with pytest.raises(SystemExit):
            start.main([])
    assert calls == ["pip", "pip"]


def test_start_installs_nothing_for_a_mistyped_command(calls):
    with pytest.raises(SystemExit, match="There is no command 'tset'"):
        start.main(["tset"])
    assert not calls
