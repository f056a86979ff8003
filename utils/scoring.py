"""Score forecasts: tables of matches with `home_win`, `draw` and `away_win` columns."""

import numpy as np
import pandas as pd
from scipy import special

from .matches import GOALS, ODDS, OUTCOMES, as_matches, played, refuse, require


def happened(matches: pd.DataFrame) -> pd.DataFrame:
    """1 under the outcome of each match and 0 under the others. Missing if it is unplayed."""
    lead = np.subtract(*as_matches(matches)[GOALS].to_numpy().T)[:, None]
    flags = np.where(np.isnan(lead), np.nan, np.sign(lead) == [1, 0, -1])
    return pd.DataFrame(flags, index=matches.index, columns=OUTCOMES)


def chances(forecasts: pd.DataFrame) -> np.ndarray:
    require(forecasts, OUTCOMES)
    values = forecasts[OUTCOMES].to_numpy(float, na_value=np.nan)
    wrong = (values < 0).any(axis=1) | (abs(values.sum(axis=1) - 1) > 0.011)
    refuse(forecasts[OUTCOMES], wrong, "the chances must be at least 0 and sum to 1")
    return values


def rps(forecasts: pd.DataFrame) -> pd.Series:
    """The ranked probability score of each match: 0 is perfect, and 1 is as wrong as can be."""
    gaps = (chances(forecasts) - happened(forecasts).to_numpy()).cumsum(axis=1)
    return pd.Series((gaps[:, :2] ** 2).mean(axis=1), index=forecasts.index, name="rps")


def log_loss(forecasts: pd.DataFrame) -> pd.Series:
    """Minus the natural log of the chance that each match's outcome was given."""
    given = (chances(forecasts) * happened(forecasts).to_numpy()).sum(axis=1)
    return pd.Series(-special.xlogy(1, given), index=forecasts.index, name="log_loss")


def calibration(forecasts: pd.DataFrame, bins: int = 10) -> pd.DataFrame:
    """How often outcomes happened, with a 90% interval, in equal bands of forecast chance."""
    pairs = {"forecast": chances(forecasts).ravel(), "observed": np.ravel(happened(forecasts))}
    table = pd.DataFrame(pairs).dropna()
    bands = table.groupby(np.minimum(table["forecast"].to_numpy() * bins, bins - 1).astype(int))
    hits, count = bands["observed"].sum(), bands.size()
    low, high = (special.betaincinv(hits + 1, count - hits + 1, q) for q in (0.05, 0.95))
    return bands.mean().assign(count=count, low=low, high=high)


def from_odds(matches: pd.DataFrame) -> pd.DataFrame:
    """The matches with the bookmakers' chances added: 1 / odds, scaled down to sum to 1."""
    require(matches, ODDS)
    odds = matches[ODDS].to_numpy(float, na_value=np.nan)
    refuse(matches[ODDS], (odds <= 1).any(axis=1), "decimal odds must be above 1")
    fair = 1 / odds / (1 / odds).sum(axis=1, keepdims=True)
    return matches.assign(**dict(zip(OUTCOMES, fair.T, strict=True)))


def base_rates(past: pd.DataFrame, fixtures: pd.DataFrame) -> pd.DataFrame:
    """The naive forecaster: every fixture gets the share of each outcome in `past`."""
    counts = happened(played(past)).sum() + 1  # so that no outcome is ever called impossible
    return pd.DataFrame(dict(counts / counts.sum()), index=fixtures.index)


def paired_difference(first: pd.Series, second: pd.Series) -> pd.Series:
    """The mean of `first - second` over the matches that both scored, with a 90% interval."""
    first, second = pd.Series(first), pd.Series(second)
    if not first.index.equals(second.index):
        raise ValueError("The two sets of scores must be for the same matches, with one index.")
    if len(gaps := (first - second).dropna()) < 2:
        raise ValueError("An interval needs at least two matches that have both scores.")
    mean, margin = gaps.mean(), special.stdtrit(len(gaps) - 1, 0.95) * gaps.sem()
    return pd.Series({"mean": mean, "low": mean - margin, "high": mean + margin})
