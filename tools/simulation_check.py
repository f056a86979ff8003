"""Simulation-based calibration of utils.fit: python -m tools.simulation_check [LEAGUES]

Each league is drawn from the model's own prior, so a correct sampler's intervals must cover the
true values as often as they claim to.
"""

import argparse
from itertools import permutations

import numpy as np
import pandas as pd
from scipy.stats import kstest

import utils
from utils.matches import MAX_GOALS


def invent_league(
    rng: np.random.Generator, n_teams: int = 10
) -> tuple[pd.DataFrame, pd.Series, dict]:
    """A double round robin drawn from the prior, its one covariate, and its true parameters."""
    teams = np.array([f"Club {number:03}" for number in range(n_teams)])
    x = rng.normal(size=n_teams)
    x = (x - x.mean()) / x.std()
    names = ["mu_defence", "mu_home", "beta_attack", "beta_defence"]
    true: dict = {name: rng.normal() for name in names}
    true |= {f"sigma_{name}": abs(rng.normal()) for name in ["attack", "defence", "home"]}
    true |= {"correlation": 2 * rng.beta(2, 4) - 1, "dependence": rng.normal(0, 0.2)}
    rho = true["correlation"]
    first, second = rng.multivariate_normal([0, 0], [[1, rho], [rho, 1]], n_teams).T
    true["attack"] = attack = x * true["beta_attack"] + true["sigma_attack"] * first
    defence = true["mu_defence"] + x * true["beta_defence"] + true["sigma_defence"] * second
    advantage = rng.normal(true["mu_home"], true["sigma_home"], n_teams)
    true |= {"defence": defence, "home_advantage": advantage}

    home, away = np.array(list(permutations(range(n_teams), 2))).T
    neutral = rng.random(len(home)) < 0.2
    home_rate = np.exp(attack[home] + defence[away] + advantage[home] * ~neutral)
    goals = utils.sample_scores(
        home_rate, np.exp(attack[away] + defence[home]), true["dependence"], rng
    )
    if np.max(goals) > MAX_GOALS:  # choosing on the data alone leaves the calibration exact
        return invent_league(rng, n_teams)
    matches = {"home_team": teams[home], "away_team": teams[away], "neutral": neutral}
    matches |= {"home_goals": goals[0], "away_goals": goals[1]}
    return pd.DataFrame(matches), pd.Series(x, teams), true


def ranks(leagues: int, seed: int = 0) -> pd.DataFrame:
    """The share of draws below each true value (the first team's), with a row per league."""
    rng, rows = np.random.default_rng(seed), []
    for number in range(leagues):
        matches, covariate, true = invent_league(rng)
        fit = utils.fit(matches, covariate, draws=400, seed=number, warn=False)
        rows.append(
            {name: (fit.draws(name).iloc[:, 0] < np.ravel(true[name])[0]).mean() for name in true}
        )
    return pd.DataFrame(rows)


def coverage(table: pd.DataFrame) -> pd.DataFrame:
    inside = {f"in {share:.0%}": (abs(table - 0.5) < share / 2).mean() for share in (0.5, 0.9)}
    return pd.DataFrame(inside | {"uniform p": table.apply(lambda r: kstest(r, "uniform").pvalue)})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("leagues", nargs="?", type=int, default=300)
    print(coverage(ranks(parser.parse_args().leagues)).round(3))
