"""One measurement of tools.benchmark, in a process of its own. Prints a line of JSON."""

import json
import resource
import sys
import time
from collections.abc import Callable
from functools import partial
from inspect import signature
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import utils
from utils.matches import GOALS, TEAMS

CHAINS, WARMUP, DRAWS = (
    signature(utils.fit).parameters[n].default for n in ("chains", "warmup", "draws")
)
SEASONS = ["2023-24", "2024-25", "2022-23", "2021-22", "2020-21", "2019-20"]


class Ours:
    def __init__(self) -> None:
        import utils.model
        import utils.sampler  # noqa: F401

    def fit(self, matches: pd.DataFrame) -> np.ndarray:
        self.fitted = utils.fit(matches)
        return self.fitted.samples["attack"]

    def outcomes(self, fixtures: pd.DataFrame) -> Any:
        return self.fitted.outcomes(fixtures)


class Bpl:
    """bpl-next with a chain on each core and no progress bar, which is its fastest setting."""

    def __init__(self) -> None:
        import bpl
        import numpyro

        numpyro.set_host_device_count(CHAINS)
        self.models = bpl.ExtendedDixonColesMatchPredictor, bpl.NeutralDixonColesMatchPredictor

    def fit(self, matches: pd.DataFrame) -> np.ndarray:
        data = {name: matches[name].to_numpy() for name in TEAMS + GOALS}
        if neutral := "neutral" in matches:
            data |= {
                "neutral_venue": matches["neutral"].to_numpy(int),
                "game_weights": np.ones(len(matches)),
            }
        mcmc = {"num_chains": CHAINS, "progress_bar": False}
        self.fitted = self.models[neutral]().fit(
            data, num_warmup=WARMUP, num_samples=DRAWS, mcmc_kwargs=mcmc
        )
        return np.asarray(self.fitted.attack).reshape(CHAINS, DRAWS, -1)

    def outcomes(self, fixtures: pd.DataFrame) -> Any:
        chances = self.fitted.predict_outcome_proba(*fixtures[TEAMS].to_numpy().T)
        return np.array(list(chances.values()))


def timed(work: Callable, *args: Any) -> tuple[float, Any]:
    began = time.perf_counter()
    result = work(*args)
    return time.perf_counter() - began, result


def fit_figures(peer: Ours | Bpl, tables: list[pd.DataFrame]) -> dict[str, float]:
    """The median time, and the median of the least attack ESS per second, over these fits."""
    from numpyro.diagnostics import effective_sample_size

    runs = [timed(peer.fit, table) for table in tables]
    rates = [effective_sample_size(attack).min() / seconds for seconds, attack in runs]
    return {"seconds": np.median([run[0] for run in runs]), "ess_per_second": np.median(rates)}


def invented_league(n_teams: int, n_matches: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    home, away = rng.permutation(list(permutations(range(n_teams), 2)))[:n_matches].T
    attack, defence = rng.multivariate_normal([0, 0.1], [[0.09, -0.04], [-0.04, 0.05]], n_teams).T
    rates = np.exp([attack[home] + defence[away] + 0.25, attack[away] + defence[home]])
    columns = [home.astype(str), away.astype(str), *rng.poisson(rates)]
    return pd.DataFrame(dict(zip(TEAMS + GOALS, columns, strict=True)))


def internationals() -> pd.DataFrame:
    matches = utils.load_internationals().query("'2010-06-14' <= date < '2018-06-14'")
    busiest = matches[TEAMS].stack().value_counts().index[:210]
    return matches[matches[TEAMS].isin(list(busiest)).all(axis=1)]


def penaltyblog_forecaster(xi: float, past: pd.DataFrame, fixtures: pd.DataFrame) -> list:
    """penaltyblog's Dixon–Coles. A fixture that it refuses gets the base rates."""
    from penaltyblog.models import DixonColesGoalModel, dixon_coles_weights

    columns = [
        past[name].to_numpy(int if name in GOALS else str, copy=True) for name in GOALS + TEAMS
    ]
    model = DixonColesGoalModel(*columns, np.array(dixon_coles_weights(past["date"], xi)))
    model.fit()
    chances = utils.base_rates(past, fixtures).to_numpy(copy=True)
    for row, teams in enumerate(fixtures[TEAMS].to_numpy()):
        try:
            forecast = np.array(model.predict(*teams).home_draw_away)
            chances[row] = forecast / forecast.sum()
        except ValueError:
            pass
    return chances.tolist()


def peak_gb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e9 if sys.platform == "darwin" else 1e9 / 1024
    )


def accuracy(who: str, path: str) -> dict[str, Any]:
    """Each match's RPS in the nine-season backtest, or in one of a results file."""
    forecasters: dict[str, Any] = {"ours": None, "base rates": utils.base_rates}
    if who.startswith("penaltyblog"):
        forecasters[who] = partial(penaltyblog_forecaster, np.log(2) / int(who.split()[1]))
    matches = utils.read_matches(Path(path)) if path else utils.load_premier_league()
    seconds, forecasts = timed(
        utils.backtest, matches, None if path else "2017-08-01", forecasters[who]
    )
    return {"seconds": seconds, "rps": utils.rps(forecasts).tolist(), **forecasts.attrs}


def measure(job: str, who: str, path: str = "") -> dict[str, Any]:
    if job == "accuracy":
        return accuracy(who, path)
    importing, peer = timed({"ours": Ours, "bpl": Bpl}[who])
    league, seasons = utils.load_premier_league(), [utils.load_premier_league(s) for s in SEASONS]
    if job == "first":
        return fit_figures(peer, seasons[:1]) | {"importing": importing}
    if job == "refit":
        peer.fit(seasons[0])
        return fit_figures(peer, seasons[1:])
    if job == "five":
        peer.fit(league[-1900:])
        return fit_figures(peer, [league[-1900 - back : -back] for back in (380, 760, 1140)])
    if job == "outcomes":
        peer.fit(seasons[0])
        return {"seconds": min(timed(peer.outcomes, seasons[0])[0] for _ in range(2))}
    if job == "creep":
        peaks = [(peer.fit(seasons[count % 6]), peak_gb())[1] for count in range(300)]
        return {"after_30": peaks[29]}
    large = {"internationals": internationals, "ten seasons": lambda: league[-3800:]}
    large["200 teams"] = partial(invented_league, 200, 3800)
    large["200 teams in full"] = partial(invented_league, 200, 39_800)
    return fit_figures(peer, [large[job]()])


if __name__ == "__main__":
    print(json.dumps(measure(*sys.argv[1:]) | {"gb": peak_gb()}))
