"""The last project, run on other files than its example."""

import sys
from itertools import combinations, permutations
from types import ModuleType, SimpleNamespace

import matplotlib.pyplot as plt
import nbformat
import pandas as pd
import pytest

import utils
from tools.build_notebooks import ROOT
from tools.rehearse import run_cell, try_the_ends

CLUBS = ["=1+1", "Ca$h ^_ Town$", "Old Quay"]


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run the learner's notebook with a path, and with a backtest of at most two weeks."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(utils, "slider", try_the_ends)
    monkeypatch.setattr(utils, "setup", lambda: None)
    plt.switch_backend("agg")
    close = plt.close

    def draw_and_close(which):  # a label that cannot be drawn fails only when it is drawn
        for number in plt.get_fignums():
            plt.figure(number).draw_without_rendering()
        close(which)

    monkeypatch.setattr(plt, "close", draw_and_close)
    monkeypatch.setattr(utils.exercises, "verdicts", {})
    notebook = nbformat.read(ROOT / "notebooks" / "project_your_league.ipynb", 4)
    cells = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    assert "\n".join(cells).splitlines().count("PATH = None") == 1

    def run(path, until=None, **settings):
        namespace = {"__name__": "__main__"}
        for cell in cells:
            if until and until in cell:
                break
            source = cell.replace("PATH = None", f"PATH = {path and str(path)!r}")
            run_cell(source.replace("[-most:]", "[-2:]"), namespace)
            if "PATH = None" in cell:
                namespace.update(settings)
        return SimpleNamespace(**namespace)

    return run


def results_file(path, pairs, start="2025-08-16", **extra):
    """One match a day, with made-up scores."""
    table = pd.DataFrame(pairs, columns=["Home", "Away"])
    table["Date"] = pd.date_range(start, periods=len(table))
    table["Score"] = [f"{number % 3}-{number % 2}" for number in table.index]
    table.assign(**extra).to_csv(path, index=False, mode="a", header=not path.exists())
    return path


def test_mid_season_file_with_odds(run, shared, tmp_path):
    done = run(shared / "results-files" / "fd_E0_2425_midseason.csv")
    assert len(done.results) == 239 and len(done.ratings) == 20
    assert done.favourite == "Liverpool" and len(done.coming) >= 8
    assert list(done.differences) == ["Base rates", "Bookmakers"]
    saved = pd.read_csv(tmp_path / "fd_E0_2425_midseason_forecasts.csv")
    assert saved[utils.OUTCOMES].sum(axis=1).tolist() == pytest.approx([1] * 141, abs=1e-3)


def test_file_with_fixtures_and_no_odds(run, shared, tmp_path):
    done = run(shared / "results-files" / "fbref_epl_2223.csv")
    assert len(done.results) == 270 and done.forecasts["date"].count() == 110
    assert list(done.differences) == ["Base rates"]
    saved = pd.read_csv(tmp_path / "fbref_epl_2223_outlook.csv", index_col="team")
    assert saved.loc[["Arsenal", "Manchester City"], "title"].sum() > 0.95


def test_tiny_awkward_league_overwrites_nothing(run, tmp_path):
    path = results_file(tmp_path / "club.csv", [*permutations(CLUBS, 2)] * 2)
    path.write_text(path.read_text() + f"{CLUBS[0]},{CLUBS[1]},TBC,\n")
    (work := tmp_path / "club_forecasts.csv").write_text("mine")
    before, done = path.read_bytes(), run(path)
    assert len(done.fixtures) == 1 and done.scores.empty
    assert path.read_bytes() == before and work.read_text() == "mine"
    assert pd.read_csv(tmp_path / "club_forecasts_2.csv")["home_team"].tolist() == ["'=1+1"]


def test_finished_season(run, tmp_path):
    done = run(results_file(tmp_path / "club.csv", [*permutations(CLUBS, 2)]))
    assert done.forecasts.empty and (tmp_path / "club_outlook.csv").exists()


@pytest.mark.parametrize(
    ("settings", "results", "fixtures"),
    [
        ({}, 10, 2),
        ({"DIVISION": "B"}, 1, 1),
        ({"SEASON": "from 2024-08-17"}, 6, 0),
        ({"AS_OF": "2024-08-20"}, 3, 3),
        ({"DOUBLE_ROUND_ROBIN": False}, 10, 0),
    ],
)
def test_divisions_and_unnamed_seasons(run, tmp_path, settings, results, fixtures):
    path, pairs = tmp_path / "club.csv", [*permutations(CLUBS, 2)]
    results_file(path, pairs, "2024-08-17", Div="A")
    results_file(path, pairs[:4], Div="A")
    results_file(path, [("Mill Lane", "Northgate")], Div="B")
    done = run(path, until="utils.fit(", **settings)
    assert (len(done.results), len(done.fixtures)) == (results, fixtures)


def test_listed_single_round_robin_is_not_doubled(run, tmp_path):
    path = results_file(tmp_path / "club.csv", [*combinations(CLUBS, 2)], Score=["1-0", "2-2", ""])
    assert len(run(path, until="utils.fit(").fixtures) == 1


def test_postponed_match_is_not_played_twice(run, tmp_path):
    pairs = [CLUBS[:2], CLUBS[1:], CLUBS[:2]]
    path = results_file(tmp_path / "club.csv", pairs, Score=["P-P", "2-2", "1-0"])
    assert len(run(path, until="utils.fit(").season) == 6


@pytest.mark.parametrize("cancelled", [False, True])
def test_colab_offers_an_upload(run, tmp_path, monkeypatch, cancelled):
    content = results_file(tmp_path / "club.csv", [*permutations(CLUBS, 2)]).read_bytes()
    google, colab, files = map(ModuleType, ["google", "google.colab", "google.colab.files"])
    google.colab, colab.files = colab, files
    files.upload = lambda: {} if cancelled else {"uploaded.csv": content}
    for module in (google, colab, files):
        monkeypatch.setitem(sys.modules, module.__name__, module)
    assert len(run(None, until="utils.fit(").teams) == (20 if cancelled else 3)
