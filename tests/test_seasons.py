import numpy as np
import pandas as pd
import pytest
from scipy.stats import skellam

import utils

SEASON = utils.load_premier_league("2023-24")
DOCKED = {"Everton": 8, "Nottingham Forest": 4}


def known_fit(teams, attack, dependence=0.0):
    """A fit whose draws are the rows of `attack`, with equal defences and no home advantage."""
    attack = np.array([attack], float)
    zeros = np.zeros(attack.shape[:2])
    samples = {
        "attack": attack,
        "defence": 0 * attack,
        "home_advantage": zeros,
        "dependence": zeros + dependence,
    }
    return utils.Fit(utils.Posterior(samples, zeros), teams)


def unplayed(*pairs):
    return pd.DataFrame(pairs, columns=["home_team", "away_team"]).assign(
        home_goals=np.nan, away_goals=np.nan
    )


def test_the_real_2015_16_table():
    table = utils.league_table(utils.load_premier_league("2015-16"))
    assert list(table.index[:5]) == [
        "Leicester",
        "Arsenal",
        "Tottenham",
        "Manchester City",
        "Manchester United",
    ]
    assert list(table.loc["Leicester"]) == [38, 81, 32, 68]


def test_the_real_2023_24_table_with_its_deductions():
    table = utils.league_table(SEASON, DOCKED)
    assert list(table["points"][list(DOCKED)]) == [40, 32]
    assert list(table.index[[0, 14, 16, 19]]) == ["Manchester City", *DOCKED, "Sheffield United"]
    chances = utils.simulate_season(known_fit(table.index, np.zeros((1, 20))), SEASON, 10, DOCKED)
    assert list(chances.index) == list(table.index) and np.array_equal(chances, np.eye(20))


def test_one_match_matches_the_closed_form_and_level_teams_are_split_evenly():
    chances = utils.simulate_season(
        known_fit("AB", np.log([[2, 1]])), unplayed(("A", "B")), n=100_000
    )
    lead = skellam(2, 1)
    assert chances.loc["A", 1] == pytest.approx(lead.sf(0) + lead.pmf(0) / 2, abs=0.006)


def test_each_season_keeps_one_posterior_draw():
    """A is either far better or far worse, so with a lead of 4 points it still wins only half."""
    fit = known_fit("AB", [[3, -3], [-3, 3]])
    chances = utils.simulate_season(fit, unplayed(*[("A", "B")] * 4), deductions={"B": 4})
    assert chances.loc["A", 1] == pytest.approx(0.5, abs=0.005)


def test_simulated_seasons_use_tau():
    """With a point in hand, A is top unless it loses."""
    fit, match = known_fit("AB", [[0, 0]], -0.5), unplayed(("A", "B"))
    chances = utils.simulate_season(fit, match, 100_000, {"B": 1})
    assert chances.loc["B", 1] == pytest.approx(skellam.sf(0, 1, 1) - 0.5 * np.exp(-2), abs=0.006)


def test_remaining_fixtures_complete_the_double_round_robin():
    full = utils.add_remaining_fixtures(SEASON[:100])
    assert len(full) == 380 and full["home_goals"].count() == 100
    assert not full.duplicated(["home_team", "away_team"]).any()
    fit = known_fit(utils.teams_of(full), np.zeros((1, 20)))
    chances = utils.simulate_season(fit, full, n=500)
    assert np.allclose(chances.sum(), 1) and np.allclose(chances.sum(axis=1), 1)
    assert chances.equals(utils.simulate_season(fit, full, n=500))


def test_bad_seasons_are_named():
    with pytest.raises(ValueError, match="Choose one season"):
        utils.league_table(utils.load_premier_league())
    with pytest.raises(ValueError, match='did you mean "Everton"'):
        utils.league_table(SEASON, {"Evertn": 8})
    with pytest.raises(ValueError, match="as the points lost"):
        utils.league_table(SEASON, {"Everton": -8})
    with pytest.raises(ValueError, match="Row 1: this pairing came before"):
        utils.add_remaining_fixtures(unplayed(("A", "B"), ("A", "B")))
