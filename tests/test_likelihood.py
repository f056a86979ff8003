import numpy as np
import pandas as pd
import pytest
from scipy import optimize
from scipy.stats import poisson, skellam

import utils
from utils import likelihood
from utils.encoding import pairings
from utils.matches import as_matches


def extreme_fixtures(count):
    rng = np.random.default_rng(0)
    home, away = np.exp(rng.uniform(-9, 7, (2, count)))
    return home, away, rng.uniform(-1.5, 1.5, count)


def test_tau_is_dixon_and_coles_table():
    scores = np.array([[0, 0], [0, 1], [1, 0], [1, 1], [2, 0], [1, 2]]).T
    assert utils.tau(*scores, 1.5, 1.2, -0.1) == pytest.approx([1.18, 0.85, 0.88, 1.1, 1, 1])


def test_dependence_is_held_just_inside_each_fixtures_range():
    assert utils.tau(0, 1, np.array([1.0, 4.0]), 0.5, -0.5) == pytest.approx([0.5, 0.01])
    assert utils.tau(0, 0, np.array([1.0, 4.0]), 1.0, 0.5) == pytest.approx([0.5, 0.01])
    assert utils.tau(1, 1, 0.5, 0.5, 3.0) == pytest.approx(0.01)


def test_outcomes_are_probabilities_and_agree_with_skellam_at_any_rates():
    home, away, dependence = extreme_fixtures(3000)
    chances = utils.outcome_chances(home, away, dependence)
    assert (chances >= 0).all()
    assert chances.sum(axis=0) == pytest.approx(1, abs=1e-9)
    lead = skellam(home, away)
    plain = [lead.sf(0), lead.cdf(0) - lead.cdf(-1), lead.cdf(-1)]
    assert utils.outcome_chances(home, away, 0) == pytest.approx(np.array(plain), abs=1e-6)


def test_outcomes_take_plain_numbers_and_broadcast():
    lead = skellam(5, 4)
    assert utils.outcome_chances(5, 4, 0) == pytest.approx([lead.sf(0), lead.pmf(0), lead.cdf(-1)])
    assert utils.outcome_chances(np.array([1, 5]), 4, 0)[1, 1] == pytest.approx(lead.pmf(0))


def test_grid_sums_to_one_and_keeps_poisson_margins_at_any_rates():
    for fixture in np.array(extreme_fixtures(300)).T:
        grid = likelihood.score_grid(*fixture[:, None], 10)
        assert (grid >= 0).all()
        for axis, rate in [(1, fixture[0]), (0, fixture[1])]:
            margin = [*poisson.pmf(range(10), rate), poisson.sf(9, rate)]
            assert grid.sum(axis) == pytest.approx(margin, abs=1e-12)


@pytest.mark.parametrize("fixture", [(1.6, 1.1, -0.15), (0.4, 2.5, 0.3), (4.0, 3.5, -0.9)])
def test_grid_outcomes_and_sampled_scores_agree(fixture):
    arrays = np.array(fixture)[:, None]
    grid = likelihood.score_grid(*arrays, 30)
    outcomes = [np.tril(grid, -1).sum(), np.trace(grid), np.triu(grid, 1).sum()]
    assert utils.outcome_chances(*arrays)[:, 0] == pytest.approx(outcomes, abs=1e-7)
    count = 400_000
    scores = utils.sample_scores(*arrays.repeat(count, axis=1), np.random.default_rng(0))
    sampled = np.histogram2d(*scores, bins=np.arange(32))[0] / count
    assert (abs(sampled - grid) < 5 * np.sqrt(grid / count) + 1e-5).all()


def test_maximum_likelihood_on_2017_18_gives_the_published_figures():
    """The figures are from David Sheehan's Dixon–Coles notebook (2018)."""
    matches = as_matches(utils.load_premier_league("2017-18"))
    pairs = pairings(matches, utils.teams_of(matches), np.ones(380))
    goals = pd.concat([matches["home_goals"], matches["away_goals"]])
    factorials = (poisson.logpmf(goals, 1) + 1).sum()

    def loss(point):
        attack, defence, (advantage, dependence) = np.split(np.r_[0, point], [20, 40])
        home, away = pairs["home"], pairs["away"]
        rates = attack[home] + defence[away] + advantage, attack[away] + defence[home]
        return -likelihood.log_likelihood(pairs["totals"], *rates, dependence) - factorials

    best = optimize.minimize(loss, np.zeros(41))
    assert [-best.fun, *best.x[-2:]] == pytest.approx([-1050.8007, 0.2944, -0.1285], abs=1e-4)
