"""The class report, on notebooks as teachers receive them."""

import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

import utils
from tools import class_report
from tools.build_notebooks import ROOT

LESSON = "01_world_cup_final"


def save(path, verdicts):
    """A notebook with a check for each exercise. One whose verdict is None was never run."""
    cells = [new_code_cell(f'utils.check("{exercise}", answer)') for exercise in verdicts]
    for cell, (exercise, verdict) in zip(cells, verdicts.items(), strict=True):
        if verdict:
            cell.outputs = [new_output("stream", text=f"Exercise {exercise}: {verdict}. More.\n")]
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells), path)


def test_report_of_a_class_with_no_package_installed(tmp_path):
    folder = tmp_path / "class"
    save(folder / f"Ana/notebooks/{LESSON}.ipynb", {"1.1": "right", "1.2": "not yet"})
    save(folder / "Ana/retry.ipynb", {"1.1": "not yet", "1.2": None})
    save(folder / f"Ana/.ipynb_checkpoints/{LESSON}-checkpoint.ipynb", {"1.2": "right"})
    save(folder / f"{LESSON}_Bo.ipynb", {"1.1": "not attempted", "1.2": "not yet"})
    save(folder / "Bo lesson 2.ipynb", {"2.1": "right"})
    save(folder / "=1+1.ipynb", {"1.1": "right", "1.2": "right"})
    (folder / "Ana/solution.ipynb").write_bytes((ROOT / f"solutions/{LESSON}.ipynb").read_bytes())
    (folder / "Cy.ipynb").write_text('{"cells": [')
    (tmp_path / "class_report.csv").write_text("the teacher's notes")
    command = [sys.executable, "-I", "-S", ROOT / "tools/class_report.py", folder]
    assert subprocess.check_output(command, cwd=tmp_path, text=True).splitlines() == [
        "Left out Ana/solution.ipynb: it is one of the course's solutions.",
        "Left out Cy.ipynb: it is damaged, or is not a notebook.",
        "",
        "      1.1  1.2  Right",
        "=1+1    +    +  2 of 2",
        "Ana     +    x  1 of 2",
        "Bo      -    x  0 of 2",
        "",
        "      2.1  Right",
        "=1+1    .  0 of 1",
        "Ana     .  0 of 1",
        "Bo      +  1 of 1",
        "",
        "+ right   x not yet   - not attempted   . not run",
        "",
        "Hardest:",
        "  1.2: 1 right, 2 not yet, 0 not attempted",
        "  1.1: 2 right, 0 not yet, 1 not attempted",
        "",
        "Saved class_report-2.csv",
    ]
    assert (tmp_path / "class_report.csv").read_text() == "the teacher's notes"
    assert (tmp_path / "class_report-2.csv").read_text("utf-8-sig").splitlines() == [
        "Learner,Right,Exercise 1.1,Exercise 1.2,Exercise 2.1",
        "'=1+1,2,right,right,not run",
        "Ana,1,right,not yet,not run",
        "Bo,1,not attempted,not yet,right",
    ]


@pytest.mark.parametrize(
    "answer, verdict", [("b", "right"), ("a", "not yet"), (..., "not attempted")]
)
def test_it_reads_what_a_real_check_prints(answer, verdict, capsys):
    utils.check("1.2", answer)
    assert class_report.VERDICT.findall(capsys.readouterr().out) == [("1.2", verdict)]


@pytest.mark.parametrize(
    "path, names_from, learner",
    [
        ("Zoë/week 1/work.ipynb", "folders", "Zoë"),
        ("week 1/Zoë.ipynb", "files", "Zoë"),
        (f"Copy of {LESSON} - Zoë.ipynb", "folders", "Zoë"),
        (f"student_01_{LESSON}-Copy1.ipynb", "folders", "student_01"),
        (f"{LESSON} (2).ipynb", "folders", f"{LESSON} (2)"),
    ],
)
def test_learners_names(path, names_from, learner):
    assert class_report.learner_of(Path(path), names_from) == learner


@pytest.mark.parametrize("content", [b"", b"\xff\x00\x01", b"[]", b'{"cells": [1]}'])
def test_a_damaged_file_is_reported(content, tmp_path):
    (tmp_path / "a.ipynb").write_bytes(content)
    message = "Left out a.ipynb: it is damaged, or is not a notebook."
    assert class_report.read_class(tmp_path) == ({}, [message])


def test_an_empty_or_missing_folder_is_an_error(tmp_path):
    with pytest.raises(SystemExit, match="no learner's notebook"):
        class_report.main([str(tmp_path)])
    with pytest.raises(SystemExit, match="is not a folder"):
        class_report.main([str(tmp_path / "missing")])
