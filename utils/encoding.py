"""From a table of matches to the arrays that a numpyro model takes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from .likelihood import LOW_SCORES
from .matches import GOALS, TEAMS, as_matches, dates, played, team_numbers


def decay_weights(results: pd.DataFrame, half_life_days: float | None) -> np.ndarray:
    """Each result's weight: 1 for the latest, and half as much for each half-life before it."""
    if half_life_days is None:
        return np.ones(len(results))
    if not half_life_days > 0:
        raise ValueError(f"half_life_days must be above 0, or None, not {half_life_days}.")
    days = dates(results)
    return 0.5 ** ((days.max() - days).dt.days.to_numpy() / half_life_days)


def encode(matches: pd.DataFrame, teams: Sequence[str]) -> dict[str, np.ndarray]:
    """The played matches as arrays: `home` and `away` (positions in `teams`) and the goals.

    If any is at a neutral venue there is also `neutral`, so that no model can overlook it.
    """
    results = played(as_matches(matches))
    home, away = (team_numbers(results[side], teams) for side in TEAMS)
    columns = [*GOALS, "neutral"] if results["neutral"].any() else GOALS
    return {"home": home, "away": away} | {name: results[name].to_numpy(int) for name in columns}


def pad(array: np.ndarray, size: int) -> np.ndarray:
    """Lengthen the last axis to `size` with zeros, so that one compiled model serves many sizes."""
    array = np.asarray(array)
    if array.shape[-1] > size:
        raise ValueError(f"Cannot pad {array.shape[-1]} values to {size}: choose a larger size.")
    return np.pad(array, [(0, 0)] * (array.ndim - 1) + [(0, size - array.shape[-1])])


def pairings(
    results: pd.DataFrame, teams: Sequence[str], weights: np.ndarray
) -> dict[str, np.ndarray]:
    """Weighted totals for each distinct home team, away team and kind of venue.

    The likelihood needs no more than these, so its cost does not grow with the number of seasons.
    """
    home, away = (team_numbers(results[side], teams) for side in TEAMS)
    x, y = results[GOALS].to_numpy().T
    shape = len(teams), len(teams), 2
    codes = np.ravel_multi_index((home, away, ~results["neutral"].to_numpy()), shape)
    distinct, pairing = np.unique(codes, return_inverse=True)
    counted = [1, x, y, *((x == i) & (y == j) for i, j in LOW_SCORES)]
    totals = np.array([np.bincount(pairing, weights * values) for values in counted])
    home, away, at_home = np.unravel_index(distinct, shape)
    return {"home": home, "away": away, "at_home": at_home.astype(float), "totals": totals}


def standardise(covariates: pd.DataFrame | pd.Series, teams: Sequence[str]) -> pd.DataFrame:
    """The covariates of these teams, each with mean 0 and standard deviation 1 among them."""
    table = pd.DataFrame(covariates)
    if missing := [team for team in teams if team not in table.index]:
        raise ValueError(f"The covariates, which are indexed by team, have no row for {missing}.")
    table = table.loc[list(teams)].apply(pd.to_numeric, errors="coerce").astype(float)
    if table.index.has_duplicates:
        raise ValueError(f'The covariates list "{table.index[table.index.duplicated()][0]}" twice.')
    for name, values in table.items():
        if not (finite := np.isfinite(values)).all():
            raise ValueError(f'The covariate "{name}" is not a number for "{finite.idxmin()}".')
        if np.allclose(values, values.iloc[0], rtol=1e-12, atol=0):
            raise ValueError(f'The covariate "{name}" is the same for every team: drop it.')
    return (table - table.mean()) / table.std(ddof=0)
