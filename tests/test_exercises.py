import nbformat
import numpy as np
import numpyro
import numpyro.distributions as dist
import pandas as pd
import pytest
from empiricaldist import Pmf
from scipy.stats import gamma, poisson

import utils
from tools import build_notebooks
from utils import exercises
from utils.answers import difference, read, read_model

RATES = np.linspace(0, 6)
WEIGHTS = gamma.pdf(RATES, 3.4, scale=1 / 2)  # Croatia's posterior, in closed form
CROATIA = WEIGHTS / WEIGHTS.sum()


@pytest.fixture(autouse=True)
def fresh_kernel():
    exercises.verdicts.clear()
    exercises.hints_given.clear()


def test_lesson_1_prints_the_reference_values():
    notebook = nbformat.read(build_notebooks.solutions(["01"])[0], 4)
    text = "".join(
        out.get("text", "") for cell in notebook.cells for out in cell.get("outputs", [])
    )
    for value in [1.3870150, 2.6562821, 1.6955671, 0.7453, 0.0282, 0.1663]:
        assert f"{value:.4f}" in text
    assert exercises.judge("1.4", 0.7453)[0] == exercises.judge("1.7", 0.1663)[0] == "right"


@pytest.mark.parametrize(
    "answer", [CROATIA, list(CROATIA), Pmf(CROATIA, RATES), pd.DataFrame(CROATIA)]
)
def test_any_container_will_do(answer):
    assert exercises.judge("1.3", answer)[0] == "right"


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (CROATIA[:9], "I expected 50 numbers for the answer, and got 9 numbers"),
        ("croatia", "I expected numbers"),
        (None, "I expected numbers"),
        (poisson(2), "I expected numbers"),
        ([[1], [2, 3]], "I expected numbers"),
        (CROATIA * np.nan, "NaN"),
        (CROATIA[::-1], "utils.hint"),
        (lambda: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_wrong_kind_of_answer_gets_a_sentence(answer, message):
    verdict, text = exercises.judge("1.3", answer)
    assert verdict == "not yet" and message in text


def test_labels_decide_the_order():
    wanted = read(pd.Series({"Oz": 1, "Erewhon": 2}))
    assert difference(read({"Erewhon": 2, "Oz": 1}), wanted, None) is None
    assert difference(read({"Erewhon": 1, "Oz": 2}), wanted, None)


def test_a_model_is_judged_by_its_density_and_not_its_spelling():
    def usual(goals, shape=1.4, name="rate"):
        rate = numpyro.sample(name, dist.Gamma(shape, 1))
        numpyro.sample("goals", dist.Poisson(rate), obs=goals)

    def by_factor(goals):
        rate = numpyro.sample("rate", dist.Gamma(1.4))
        numpyro.factor(
            "data",
            goals * numpyro.deterministic("log", dist.transforms.ExpTransform().inv(rate)) - rate,
        )

    def fault(model, **data):
        return difference(
            read_model(model, {"goals": 4} | data), read_model(usual, {"goals": 4}), None
        )

    assert fault(by_factor) is None
    assert 'the prior of "rate"' in fault(usual, shape=2)
    assert "the likelihood" in fault(usual, goals=2)
    assert "cannot find" in fault(usual, name="lambda")


def test_score_hints_and_guards(capsys):
    utils.check("1.2", " B ")
    utils.check("1.1", ...)
    assert utils.solved("1.2") and not utils.solved("1.1")
    utils.score(1)
    utils.hint("1.1")
    text = capsys.readouterr().out
    assert "Exercise 1.1: not attempted." in text and "right. Still open: 1.1, 1.3" in text
    assert f"Score: 1 of {len(exercises.exercises_of('1'))} right." in text
    assert "Hint 1 of 2" in text and "Hint 2" not in text
    utils.hint("1.1")
    assert "Hint 2 of 2" in capsys.readouterr().out
    with pytest.raises(ValueError, match="Choose from"):
        utils.check("1.99", 1)


@pytest.mark.parametrize("work", ["typed", "ran", "damaged"])
def test_generating_never_overwrites_a_learners_work(tmp_path, work):
    paths = build_notebooks.solutions(["01"])
    for _ in range(2):  # an untouched copy may be replaced
        build_notebooks.build(paths, tmp_path)
    notebook = nbformat.read(target := tmp_path / paths[0].name, 4)
    if work == "typed":
        notebook.cells[1].source += "\nmine = 1"
    else:
        notebook.cells[1].outputs = [nbformat.v4.new_output("stream", text="mine")]
    target.write_text(
        saved := nbformat.writes(notebook)[: 99 if work == "damaged" else None], "utf-8"
    )
    with pytest.raises(SystemExit, match="learner's work"):
        build_notebooks.build(paths, tmp_path)
    assert target.read_text("utf-8") == saved


def test_a_malformed_solution_block_is_refused():
    with pytest.raises(ValueError, match="malformed"):
        build_notebooks.scaffold("# BEGIN SOLUTION\nanswer = 42\n# END SOLUTION")


def test_numpy_inside_a_model_gets_a_sentence():
    def model():
        np.exp(numpyro.sample("level", dist.Normal()))

    assert "use jnp in place of np" in exercises.judge("4.6", model)[1]
