import numpy as np
import pandas as pd
import pytest
from scipy import stats

import utils

SEASON = utils.load_premier_league("2023-24")
FORECASTS = pd.DataFrame(
    {
        "home_team": "A",
        "away_team": "B",
        "home_goals": [2, 1, 0, None],
        "away_goals": [0, 1, 3, None],
    }
).assign(home_win=0.5, draw=0.3, away_win=0.2)


def test_scores_match_the_formulas():
    assert list(utils.rps(FORECASTS)) == pytest.approx([0.145, 0.145, 0.445, np.nan], nan_ok=True)
    assert list(utils.log_loss(FORECASTS)) == pytest.approx(
        -np.log([0.5, 0.3, 0.2, np.nan]), nan_ok=True
    )


def test_chances_that_are_not_probabilities_are_refused():
    with pytest.raises(ValueError, match="Row 0: the chances must"):
        utils.rps(FORECASTS.assign(draw=30))


def test_calibration_counts_each_outcome_of_each_played_match():
    table = utils.calibration(FORECASTS, bins=2)
    assert table[["forecast", "observed", "count"]].to_numpy() == pytest.approx(
        np.array([[0.25, 1 / 3, 6], [0.5, 1 / 3, 3]])
    )
    assert list(table.iloc[1][["low", "high"]]) == pytest.approx(stats.beta(2, 3).interval(0.9))


def test_the_bundled_odds_lose_their_margin():
    forecasts = utils.from_odds(SEASON)
    assert forecasts[utils.OUTCOMES].sum(axis=1).to_numpy() == pytest.approx(1)
    assert utils.rps(forecasts).mean() == pytest.approx(0.1838, abs=5e-5)


def test_paired_difference_is_the_paired_t_interval():
    first, second = np.random.default_rng(0).random((2, 40))
    interval = stats.ttest_rel(first, second).confidence_interval(0.9)
    assert list(utils.paired_difference(first, second)) == pytest.approx(
        [(first - second).mean(), *interval]
    )
    with pytest.raises(ValueError, match="same matches"):
        utils.paired_difference(first, second[1:])


def test_later_results_cannot_change_earlier_forecasts():
    matches = SEASON[SEASON["date"] < "2024-01-23"]
    later = matches["date"] >= "2024-01-09"  # a Tuesday
    altered = matches.assign(home_goals=matches["home_goals"].mask(later, 9))
    before, after = (utils.backtest(m, "2024-01-01")[utils.OUTCOMES] for m in (matches, altered))
    same = matches["date"][before.index] < "2024-01-16"
    assert before[same].equals(after[same])
    assert (after[~same]["home_win"] > before[~same]["home_win"]).all() and not same.all()


def test_a_forecaster_sees_only_earlier_results_and_no_scores():
    weeks = []

    def spy(past, fixtures):
        weeks.append(len(fixtures))
        assert past["date"].max() < fixtures["date"].min()
        assert not {"home_goals", "away_goals", "half_time"} & set(fixtures)
        return utils.from_odds(fixtures)[::-1]  # matched by label, whatever the order

    shuffled = SEASON.assign(half_time="1-0").sample(frac=1, random_state=0).set_axis([0] * 380)
    forecasts = utils.backtest(shuffled, "2024-01-01", spy)
    assert forecasts.equals(utils.from_odds(shuffled[shuffled["date"] >= "2024-01-01"]))
    assert sum(weeks) == len(forecasts)


def test_promoted_teams_are_forecast_from_their_first_match():
    matches = utils.load_premier_league().query("date < '2023-08-15'")
    forecasts = utils.backtest(matches, "2023-08-01").set_index("away_team")
    assert len(forecasts) == 10 and forecasts.loc["Luton", "away_win"] < 0.25
    assert utils.absence(matches[-1150:])[["Luton", "Leeds", "Brentford", "Arsenal"]].tolist() == [
        1,
        0,
        1,
        0,
    ]
    assert utils.absence(matches[-390:]) is None


def test_unconverged_fits_are_counted():
    with pytest.warns(utils.ConvergenceWarning, match="2 of 2 fits did not converge"):
        forecasts = utils.backtest(SEASON, "2024-05-10", draws=10)
    assert forecasts.attrs == {"fits": 2, "unconverged": 2}


@pytest.mark.parametrize(
    ("start", "forecaster", "message"),
    [
        ("2023-08-01", None, "start later"),
        ("2030-01-01", None, "The last is on 2024-05-19"),
        ("2024-05-10", lambda past, fixtures: [0.5, 0.3, 0.2], "a row of chances per fixture"),
    ],
)
def test_a_backtest_that_cannot_run_says_why(start, forecaster, message):
    with pytest.raises(ValueError, match=message):
        utils.backtest(SEASON, start, forecaster)


def test_games_in_hand_are_not_absence():
    season = utils.load_premier_league("2021-22")
    assert all(utils.absence(season[:played]) is None for played in range(200, 380, 10))
