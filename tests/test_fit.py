import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import utils

COLUMNS = ["home_team", "away_team", "home_goals", "away_goals"]
SEASON = utils.load_premier_league("2023-24")
RATINGS = utils.load_ratings("2023-24")


def table(text):
    return pd.DataFrame(
        [[row[0], row[2], int(row[4]), int(row[6])] for row in text.split(", ")], columns=COLUMNS
    )


def fixtures(*pairs, **columns):
    return pd.DataFrame(pairs, columns=COLUMNS[:2]).assign(**columns)


@pytest.fixture(scope="module")
def fit():
    return utils.fit(SEASON)


@pytest.mark.parametrize("season", utils.load_premier_league()["season"].unique())
def test_defaults_converge_on_every_season(season):
    fit = utils.fit(utils.load_premier_league(season))
    assert fit.divergences == 0
    assert fit.diagnostics()["r_hat"].max() <= 1.01
    assert fit.diagnostics()["ess"].min() >= 400


def test_importing_utils_leaves_jax_alone():
    subprocess.run(
        [sys.executable, "-c", "import sys, utils; assert 'jax' not in sys.modules"], check=True
    )


def test_fit_is_labelled_and_finds_the_best_and_worst_teams(fit):
    assert fit.samples["attack"].shape == (2, 1200, 20)
    assert fit.samples["correlation"].shape == (2, 1200)
    assert fit.draws("defence").mean().idxmax() == "Sheffield United"  # a large defence leaks
    assert set(fit.ratings().index[:2]) == {"Arsenal", "Manchester City"}
    assert "attack[Arsenal]" in fit.diagnostics().index
    assert "No divergences" in repr(fit) and "Arsenal" in repr(fit)
    assert fit.rates(SEASON)[0].mean() == pytest.approx(SEASON["home_goals"].mean(), rel=0.01)


def test_same_seed_gives_the_same_answer(fit):
    assert np.array_equal(utils.fit(SEASON)["attack"], fit["attack"])
    assert not np.array_equal(utils.fit(SEASON, seed=1)["attack"], fit["attack"])


def test_outcomes_keep_the_fixtures_order_and_agree_with_scores(fit):
    games = fixtures(("Wolves", "Arsenal"), ("Arsenal", "Luton"), ("Wolves", "Arsenal")).set_axis(
        [7, 7, 2]
    )
    outcomes, grid = fit.outcomes(games), fit.scores("Arsenal", "Luton", max_goals=30).to_numpy()
    assert list(outcomes.index) == [7, 7, 2]
    assert list(outcomes.iloc[1]) == pytest.approx(
        [np.tril(grid, -1).sum(), np.trace(grid), np.triu(grid, 1).sum()]
    )
    assert fit.outcomes(games[:0]).shape == (0, 3)


def test_a_neutral_venue_mirrors(fit):
    there, back = fit.outcomes(
        fixtures(("Arsenal", "Luton"), ("Luton", "Arsenal"), neutral=True)
    ).to_numpy()
    assert there == pytest.approx(back[::-1], abs=1e-7)
    assert there[0] < fit.outcomes(fixtures(("Arsenal", "Luton")))["home_win"][0]
    grids = fit.scores("Arsenal", "Luton", True), fit.scores("Luton", "Arsenal", True).T
    assert grids[0].to_numpy() == pytest.approx(grids[1].to_numpy())


@pytest.mark.parametrize(
    "results",
    [
        "A-B 1-1, B-C 0-0, C-A 1-1, A-C 4-0, B-A 0-0, C-B 1-1",
        "A-B 1-0, C-A 0-2, B-C 1-1",
        "A-B 0-0",
    ],
)
def test_tiny_leagues_give_valid_forecasts_and_shrunk_ratings(results):
    fit = utils.fit(matches := table(results), warn=False)
    for chances in [*fit.outcomes(matches).to_numpy(), fit.scores("A", "B").to_numpy()]:
        assert (chances >= 0).all() and chances.sum() == pytest.approx(1, abs=1e-6)
    assert fit.ratings().stack().between(0.1, 4).all()


def test_a_row_without_a_score_is_forecast_and_not_fitted(fit):
    again = utils.fit(pd.concat([SEASON, fixtures(("Arsenal", "Luton"))]))
    assert np.array_equal(again["attack"], fit["attack"])


def test_a_team_without_results_gets_the_prior_with_its_covariates():
    luton = SEASON[COLUMNS[:2]].eq("Luton").any(axis=1)
    matches = SEASON.assign(**{name: SEASON[name].mask(luton) for name in COLUMNS[2:]})
    fit = utils.fit(matches, RATINGS)
    x = utils.standardise(RATINGS, fit.teams).loc["Luton"]
    z = (fit.draws("attack")["Luton"] - fit.draws("beta_attack") @ x) / fit["sigma_attack"]
    assert [z.mean(), z.std()] == pytest.approx([0, 1], abs=0.1)


def test_decay_is_a_half_life_in_days():
    matches = table("A-B 1-0, A-B 1-0, A-B 1-0").assign(
        date=["2020-01-01", "2020-01-11", "2020-01-21"]
    )
    assert utils.decay_weights(matches, 10) == pytest.approx([0.25, 0.5, 1])
    decayed = utils.fit(matches, half_life_days=10, warn=False)
    weighted = utils.fit(matches, weights=[0.25, 0.5, 1], warn=False)
    assert np.array_equal(decayed["attack"], weighted["attack"])


def test_a_fit_that_has_not_converged_says_what_to_do():
    with pytest.warns(utils.ConvergenceWarning, match="raise draws"):
        fit = utils.fit(SEASON, draws=20)
    assert "have not converged" in repr(fit)


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("home_goals", -1, "Row 5: home_goals must be a whole number"),
        ("away_goals", 1.5, "Row 5: away_goals must be a whole number"),
        ("away_goals", "two", "Row 5: away_goals must be a whole number"),
        ("away_goals", np.inf, "Row 5: away_goals must be a whole number"),
        ("away_goals", None, "Row 5: one score is missing"),
        ("away_team", SEASON["home_team"][5], "Row 5: a team cannot play itself"),
        ("away_team", None, "Row 5: a team's name is missing"),
        ("neutral", "no", "Row 5: neutral must be True or False"),
        ("date", "07/09/24", "Row 5: the date must be"),
        ("date", None, "Row 5: the date must be"),
    ],
)
def test_a_bad_cell_is_named(column, value, message):
    matches = SEASON.assign(neutral=False).astype(object)
    matches.loc[5, column] = value
    with pytest.raises(ValueError, match=message):
        utils.fit(matches, half_life_days=365)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"matches": SEASON.assign(home_goals=np.nan, away_goals=np.nan)}, "no results"),
        ({"matches": SEASON[:0]}, "no results"),
        ({"matches": SEASON.drop(columns="away_goals")}, "lacks the columns .'away_goals'"),
        ({"covariates": RATINGS.drop("Luton")}, "no row for .'Luton'"),
        ({"covariates": RATINGS.assign(kit=0.1)}, '"kit" is the same for every team'),
        (
            {"covariates": RATINGS.replace(85, np.nan)},
            '"attack" is not a number for "Manchester City"',
        ),
        ({"covariates": pd.concat([RATINGS, RATINGS[:1]])}, '"Arsenal" twice'),
        ({"half_life_days": 0}, "half_life_days must be above 0"),
        ({"weights": -1}, "weights must be 0 or more"),
        ({"chains": 0}, "chains must be"),
    ],
)
def test_a_bad_argument_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        utils.fit(**{"matches": SEASON} | arguments)


def test_an_unknown_team_gets_a_suggestion(fit):
    with pytest.raises(ValueError, match='"Arsnal": did you mean "Arsenal"?'):
        fit.scores("Arsnal", "Chelsea")


def test_encoding_cannot_lose_a_neutral_venue():
    matches = table("A-B 1-0, B-A 0-0")
    assert "neutral" not in utils.encode(matches, ["A", "B"])
    assert list(utils.encode(matches.assign(neutral=[True, False]), ["A", "B"])["neutral"]) == [
        1,
        0,
    ]


def test_defaults_do_not_diverge_on_part_of_a_season():
    for season in ["2017-18", "2020-21"]:
        assert utils.fit(utils.load_premier_league(season)[:100]).divergences == 0
