"""Poisson goals with Dixon and Coles's τ, for fitting, forecasting and simulating alike."""

from typing import Any

import numpy as np
from scipy import special

Array = Any  # a number, a NumPy array or a JAX array
LOW_SCORES = [(0, 0), (0, 1), (1, 0), (1, 1)]
# δ is held this share of the way to its limits. Any nearer, log τ is so steep that NUTS diverges.
INSIDE = 0.99


def library(*arrays: Array) -> Any:
    """jax.numpy if any of the arrays is JAX's, and otherwise NumPy."""
    from_jax = [array for array in arrays if type(array).__module__.startswith("jax")]
    return from_jax[0].__array_namespace__() if from_jax else np


def broadcast(*arrays: Array) -> tuple[np.ndarray, ...]:
    return np.broadcast_arrays(*(np.atleast_1d(np.asarray(array, float)) for array in arrays))


def low_score_factors(home_rate: Array, away_rate: Array, dependence: Array) -> list[Array]:
    """τ for each of LOW_SCORES, with δ held inside the range that is valid for each fixture."""
    xp = library(home_rate, away_rate, dependence)
    both = home_rate * away_rate
    higher = xp.where(home_rate > away_rate, home_rate, away_rate)
    # δ as a share of its limit: -1 / (the higher rate) below zero, and min(1, 1 / both) above.
    reach = dependence * xp.where(dependence < 0, -higher, xp.where(both > 1, both, 1)) / INSIDE
    held = dependence / xp.where(reach > 1, reach, 1)
    return [1 - both * held, 1 + home_rate * held, 1 + away_rate * held, 1 - held]


def tau(
    home_goals: Array, away_goals: Array, home_rate: Array, away_rate: Array, dependence: Array
) -> Array:
    """The factor that multiplies the Poisson probability of a score."""
    xp = library(home_goals, away_goals, home_rate, away_rate, dependence)
    factors, result = low_score_factors(home_rate, away_rate, dependence), 1.0
    for (x, y), factor in zip(LOW_SCORES, factors, strict=True):
        result = xp.where(xp.asarray((home_goals == x) & (away_goals == y)), factor, result)
    return result


def log_likelihood(totals: Array, log_home: Array, log_away: Array, dependence: Array) -> Array:
    """The log-likelihood of the pairings' `totals` at these log rates, less its factorials."""
    xp = library(log_home, log_away, dependence)
    matches, home_goals, away_goals, *low_counts = totals
    home_rate, away_rate = xp.exp(log_home), xp.exp(log_away)
    poisson = home_goals * log_home + away_goals * log_away - matches * (home_rate + away_rate)
    factors = low_score_factors(home_rate, away_rate, dependence)
    low = [(n * xp.log(factor)).sum() for n, factor in zip(low_counts, factors, strict=True)]
    return poisson.sum() + sum(low)


def low_score_chances(home_rate: Array, away_rate: Array, dependence: Array) -> np.ndarray:
    """The chances of LOW_SCORES, in units of the Poisson chance of 0-0."""
    factors = low_score_factors(home_rate, away_rate, dependence)
    poisson = [1, away_rate, home_rate, home_rate * away_rate]
    return np.array([p * f for p, f in zip(poisson, factors, strict=True)])


def score_grid(home_rate: Array, away_rate: Array, dependence: Array, most: int) -> np.ndarray:
    """Home goals by away goals, averaged over draws. The last row and column hold the tails."""
    goals = np.arange(most)[:, None]
    home, away = (
        np.vstack(
            [
                np.exp(goals * np.log(rate) - rate - special.gammaln(goals + 1)),
                special.pdtrc(most - 1, rate),
            ]
        )
        for rate in (home_rate, away_rate)
    )
    grid = home @ away.T / len(home_rate)
    low = low_score_chances(home_rate, away_rate, dependence) * home[0] * away[0]
    grid[:2, :2] = low.mean(axis=1).reshape(2, 2)
    return grid


def outcome_chances(home_rate: Array, away_rate: Array, dependence: Array) -> np.ndarray:
    """Home win, draw and away win, on a new first axis, for rates of any size."""
    shape = np.broadcast(home_rate, away_rate, dependence).shape
    home_rate, away_rate, dependence = broadcast(home_rate, away_rate, dependence)
    home, away = np.exp(-home_rate), np.exp(-away_rate)  # the chances of exactly `goals` goals
    nil_nil, home_more = home * away, 1 - home
    win, draw = away * home_more, nil_nil.copy()
    for goals in range(1, 16):
        home *= home_rate * (1 / goals)
        away *= away_rate * (1 / goals)
        home_more -= home
        win += away * home_more
        draw += away * home
    # That sum misses matches in which both sides pass 15 goals: under 1e-7, unless rates are high.
    if (high := np.minimum(home_rate, away_rate) > 3).any():
        from scipy.stats import skellam

        lead = skellam(home_rate[high], away_rate[high])
        win[high], draw[high] = lead.sf(0), lead.sf(-1) - lead.sf(0)
    # τ takes the same mass from 0-0 and from 1-1, and gives it to 1-0 and to 0-1.
    moved = nil_nil * (1 - low_score_factors(home_rate, away_rate, dependence)[0])
    chances = np.array([win + moved, draw - 2 * moved, 1 - win - draw + moved])
    return chances.clip(0, 1).reshape(3, *shape)


def sample_scores(
    home_rate: Array, away_rate: Array, dependence: Array, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """One random score for each pair of rates, as arrays of home goals and of away goals."""
    parameters = broadcast(home_rate, away_rate, dependence)
    home, away = rng.poisson(parameters[0]), rng.poisson(parameters[1])
    # τ keeps the total chance of the four low scores, so only those need drawing again.
    low = np.nonzero((home <= 1) & (away <= 1))
    edges = low_score_chances(*(parameter[low] for parameter in parameters)).cumsum(axis=0)
    home[low], away[low] = np.divmod((rng.random(len(low[0])) * edges[3] > edges).sum(axis=0), 2)
    return home, away
