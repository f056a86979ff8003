"""What holds for every notebook. nbval runs the solutions themselves."""

import json
import re
import warnings

import nbformat
import pytest

from tools.build_notebooks import BLOCK, ROOT, for_learners, solutions
from tools.rehearse import CHECK, rehearse
from tools.run_solutions import client_for
from utils import exercises

each_solution = pytest.mark.parametrize("path", solutions(), ids=lambda path: path.stem)
VERDICT = re.compile(r"Exercise (\w+\.\d+): (right|not yet|not attempted)\.")


def code(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def printed(notebook, stream="stdout"):
    outputs = [out for cell in code(notebook) for out in cell.outputs]
    return "".join(out.text for out in outputs if out.get("name") == stream)


def checked(notebook):
    return [name for cell in code(notebook) for name in CHECK.findall(cell.source)]


def learner_copy(path):
    return nbformat.read(ROOT / "notebooks" / path.name, 4)


def test_every_learner_notebook_has_a_solution():
    names = sorted(path.name for path in (ROOT / "notebooks").glob("*.ipynb"))
    assert names == [path.name for path in solutions()]


@each_solution
def test_learner_copy_is_generated_and_leaks_nothing(path):
    solution, learner = nbformat.read(path, 4), learner_copy(path)
    assert learner == for_learners(solution), "run python -m tools.build_notebooks"
    assert not any(cell.outputs for cell in code(learner))
    shown = " ".join(" ".join(cell.source for cell in learner.cells).split())
    for cell in solution.cells:
        hidden = ["\n".join(block[0].splitlines()[1:-1]) for block in BLOCK.finditer(cell.source)]
        hidden += [cell.source] if "solution" in cell.metadata.get("tags", []) else []
        answer = " ".join(" ".join(hidden).split())
        assert not answer or answer not in shown


@each_solution
def test_stored_solution_is_clean_and_passes_its_checks(path):
    notebook = nbformat.read(path, 4)
    assert [cell.execution_count for cell in code(notebook)] == [*range(1, len(code(notebook)) + 1)]
    assert VERDICT.findall(printed(notebook)) == [(name, "right") for name in checked(notebook)]
    assert not printed(notebook, "stderr")
    for cell in code(notebook):
        assert len(cell.source.splitlines()) <= 30
        if CHECK.search(cell.source):  # so that nbval fails when a check stops passing
            assert not cell.metadata.get("tags")
    assert path.stat().st_size < 1_500_000


@each_solution
def test_notebook_has_the_parts_that_the_course_promises(path):
    notebook = nbformat.read(path, 4)
    text = "\n".join(cell.source for cell in notebook.cells)
    names, lesson = checked(notebook), path.name[0].isdigit()
    specs = exercises.exercises_of(names[0].partition(".")[0])
    assert names == list(specs)
    assert len(names) >= (6 if lesson else 4)
    for name, spec in specs.items():
        assert re.search(rf"^### Exercise {name} ★", text, re.MULTILINE)
        assert spec["hints"] and spec["mistakes"]
    assert json.dumps(notebook).count('"image/png"') >= 3
    assert "utils.slider(" in text and "utils.score(" in text
    assert code(notebook)[0].source == code(nbformat.read(solutions()[0], 4))[0].source


@each_solution
def test_untouched_learner_notebook_runs_and_says_not_attempted(path, tmp_path):
    notebook = learner_copy(path)
    client_for(notebook).execute(cwd=tmp_path)
    expected = [(name, "not attempted") for name in checked(notebook)]
    assert VERDICT.findall(printed(notebook)) == expected
    assert not printed(notebook, "stderr")


@each_solution
def test_mistakes_get_their_messages_and_variants_pass(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # mistakes may overflow or diverge
        results = list(rehearse(path, exercises.judge))
    assert [name for name, *_ in results] == checked(nbformat.read(path, 4))
    for name, right, mistakes, variants in results:
        for verdict, message in [right, *variants]:
            assert verdict == "right", f"{name}: {message}"
        named = exercises.look_up(name)["mistakes"]
        assert mistakes == [("not yet", mistake["message"]) for mistake in named], name
