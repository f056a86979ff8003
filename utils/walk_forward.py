"""Forecast past matches as if they were still to come."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from .encoding import decay_weights
from .forecast import Fit, fit
from .matches import ODDS, OUTCOMES, TEAMS, as_matches, at_least, dates, played, teams_of
from .posterior import ConvergenceWarning
from .progress import progress
from .scoring import chances

KNOWN_BEFORE_KICK_OFF = ["date", *TEAMS, "neutral", "season", "division", "tournament", *ODDS]


def absence(matches: pd.DataFrame) -> pd.Series | None:
    """A covariate that is 1 for promoted and relegated teams, and 0 for those always present.

    A team is absent if it has under 90% of the most results. Gives None within a single season,
    and until two such teams have 20 results each, when the effect would be a wild guess.
    """
    results = played(matches)
    if np.ptp(dates(results).to_numpy()) < np.timedelta64(330, "D"):
        return None
    counts = results[TEAMS].stack().value_counts().reindex(teams_of(matches), fill_value=0)
    absent = counts < 0.9 * counts.max()
    return absent.astype(float).rename("absence") if (counts[absent] >= 20).sum() >= 2 else None


def fit_week(
    past: pd.DataFrame, fixtures: pd.DataFrame, half_life_days: float | None = 270, **settings: Any
) -> Fit:
    """The default forecaster: the full model with time decay and the `absence` covariate."""
    known, decay = pd.concat([past, fixtures]), decay_weights(past, half_life_days)
    # Decayed weights sum to less than the results are worth, which would shrink teams too far.
    # This factor brings their sum up to Kish's effective sample size.
    usual = {"weights": decay.sum() / (decay**2).sum(), "covariates": absence(known)}
    usual |= {"warmup": 200, "draws": 700, "warn": False}
    return fit(known, half_life_days=half_life_days, **usual | settings)


def backtest(
    matches: pd.DataFrame,
    start: str | pd.Timestamp | None = None,
    forecaster: Callable[[pd.DataFrame, pd.DataFrame], Any] | None = None,
    history_days: int = 1280,
    **settings: Any,
) -> pd.DataFrame:
    """The matches from `start` on, each forecast from the results before its week's Tuesday.

    `forecaster(past, fixtures)` returns a Fit, or the three chances of each fixture. The default
    is `fit_week`, and `settings` such as `half_life_days` or `draws` are passed on to it.
    Without a `start`, the first year (or the first half, if that is shorter) is only history.
    """
    at_least(1, history_days=history_days)
    if forecaster and settings:
        raise TypeError(f"{list(settings)} can only be given to the default forecaster.")
    forecast_week: Callable = forecaster or partial(fit_week, **settings)

    table = as_matches(matches).reset_index(drop=True)
    table["date"] = dates(table)
    if (results := played(table).sort_values("date", kind="stable")).empty:
        raise ValueError("There are no results to learn from: no row has a score.")
    days = table["date"].fillna(table["date"].max() + pd.Timedelta(weeks=1))
    if start is None:
        start = min(days.min() + pd.Timedelta(days=365), results["date"].median())
    if not (wanted := days >= pd.to_datetime(start, format="ISO8601")).any():
        raise ValueError(f"No match is on or after {start}. The last is on {days.max():%Y-%m-%d}.")

    tuesdays = days - pd.to_timedelta((days.dt.day_of_week - 1) % 7, unit="D")
    weeks = table[wanted].filter(KNOWN_BEFORE_KICK_OFF).groupby(tuesdays)
    forecasts, converged = np.empty((len(table), 3)), []
    for tuesday, fixtures in progress(weeks, "Weeks"):
        if (past := results[results["date"] < tuesday]).empty:
            raise ValueError(f"No result comes before the week of {tuesday:%Y-%m-%d}: start later.")
        past = past[past["date"] > past["date"].max() - pd.Timedelta(days=history_days)]
        if isinstance(answer := forecast_week(past, fixtures), Fit):
            converged.append(not answer.problems(enough=200))  # a forecast is only a mean
            answer = answer.outcomes(fixtures)
        if np.shape(answer)[0:1] != (len(fixtures),) or np.ndim(answer) != 2:
            raise ValueError("A forecaster must return a Fit, or a row of chances per fixture.")
        if not (isinstance(answer, pd.DataFrame) and set(answer.index) == set(fixtures.index)):
            answer = pd.DataFrame(answer, columns=OUTCOMES).set_axis(fixtures.index)
        forecasts[answer.index] = chances(answer)

    if failed := converged.count(False):
        advice = "Raise draws or target_accept, and see whether the scores move."
        message = f"{failed} of {len(converged)} fits did not converge. {advice}"
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    result = matches.assign(**dict(zip(OUTCOMES, forecasts.T, strict=True)))[wanted.to_numpy()]
    result.attrs = {"fits": len(converged), "unconverged": failed}
    return result
