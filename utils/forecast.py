"""Fit the full model to a table of matches, and forecast from the fit."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from .encoding import decay_weights, pairings, standardise
from .likelihood import outcome_chances, score_grid
from .matches import (
    OUTCOMES,
    TEAMS,
    as_fixtures,
    as_matches,
    at_least,
    played,
    refuse,
    team_numbers,
    teams_of,
)
from .posterior import Posterior

EFFECTS = ["attack", "defence", "home_advantage"]


class Fit(Posterior):
    """A posterior that knows its teams, and so can forecast.

    Any model will do if it names `attack` and `defence` (a value per team) and `home_advantage`
    (one value, or one per team). A `level` is added to every log rate, and `dependence` is δ.
    """

    def __init__(self, posterior: Posterior, teams: Sequence[str]) -> None:
        self.teams = list(teams)
        per_team = [name for name in EFFECTS if posterior[name].ndim > 1]
        for name in per_team:
            if (count := posterior[name].shape[1]) != len(teams):
                raise ValueError(f"{name} has {count} values, but there are {len(teams)} teams.")
        labels = {**posterior.labels, **dict.fromkeys(per_team, self.teams)}
        super().__init__(posterior.samples, posterior.diverging, labels)
        size = self.diverging.size
        level, self.dependence = (
            self[name] if name in self.samples else np.zeros(size)
            for name in ("level", "dependence")
        )
        effects = self["attack"].T, self["defence"].T + level, self["home_advantage"].T
        self._effects = [np.exp(np.broadcast_to(e, (len(teams), size)), order="C") for e in effects]

    def _numbers(self, fixtures: pd.DataFrame) -> np.ndarray:
        fixtures = as_fixtures(fixtures)
        sides = [team_numbers(fixtures[side], self.teams) for side in TEAMS]
        return np.column_stack([*sides, fixtures["neutral"]])

    def _rates(self, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        (home, away, neutral), (attack, defence, advantage) = numbers.T, self._effects
        home_rate = attack[home] * defence[away] * np.where(neutral[:, None], 1, advantage[home])
        return home_rate.clip(1e-12, 1e6), (attack[away] * defence[home]).clip(1e-12, 1e6)

    def rates(self, fixtures: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The home and the away scoring rates, with a row per draw and a column per fixture."""
        home_rate, away_rate = self._rates(self._numbers(fixtures))
        return home_rate.T, away_rate.T

    def outcomes(self, fixtures: pd.DataFrame) -> pd.DataFrame:
        """The chances of a home win, a draw and an away win, with the index of `fixtures`."""
        distinct, row = np.unique(self._numbers(fixtures), axis=0, return_inverse=True)
        chances = np.empty((len(distinct), 3))
        for first in range(0, len(distinct), 8):  # a few at a time stay in the processor's cache
            rates = self._rates(distinct[first : first + 8])
            chances[first : first + 8] = outcome_chances(*rates, self.dependence).mean(axis=-1).T
        return pd.DataFrame(chances[row.ravel()], index=fixtures.index, columns=OUTCOMES)

    def scores(
        self, home_team: str, away_team: str, neutral: bool = False, max_goals: int = 10
    ) -> pd.DataFrame:
        """The chance of each score, home goals by away goals. The last means that many or more."""
        at_least(2, max_goals=max_goals)
        fixture = pd.DataFrame([[home_team, away_team, neutral]], columns=[*TEAMS, "neutral"])
        home_rate, away_rate = self.rates(fixture)
        grid = score_grid(home_rate[:, 0], away_rate[:, 0], self.dependence, max_goals)
        return pd.DataFrame(grid).rename_axis(index=home_team, columns=away_team)

    def draws(self, name: str) -> pd.DataFrame:
        """One parameter as a table: a row per draw, and a column per team or covariate."""
        return pd.DataFrame(self[name], columns=self.labels.get(name, [name]))

    def ratings(self) -> pd.DataFrame:
        """Goals scored and conceded per match against an average side at a neutral venue."""
        attack, defence, advantage = self._effects
        typical_attack, typical_defence = np.exp(np.log([attack, defence]).mean(axis=1))
        columns = attack * typical_defence, defence * typical_attack, advantage
        table = pd.DataFrame(
            np.median(columns, axis=2).T, self.teams, ["scores", "concedes", "home_factor"]
        )
        return table.iloc[np.argsort(table["concedes"] / table["scores"])]

    def __repr__(self) -> str:
        chains, draws = self.diverging.shape
        return (
            f"{len(self.teams)} teams, {chains} chains of {draws} draws. {self.verdict()}\n\n"
            "Goals per match against an average side at a neutral venue (medians):\n"
            + self.ratings().round(2).to_string(max_rows=24)
        )


def fit(
    matches: pd.DataFrame,
    covariates: pd.DataFrame | pd.Series | None = None,
    half_life_days: float | None = None,
    chains: int = 2,
    warmup: int = 300,
    draws: int = 1200,
    seed: int = 0,
    target_accept: float | None = None,
    weights: float | np.ndarray | pd.Series = 1.0,
    warn: bool = True,
) -> Fit:
    """Fit the full hierarchy to the played matches. Teams with only fixtures get its prior.

    `weights`, one number or one per row, multiplies each log-likelihood on top of any decay.
    """
    matches = as_matches(matches).assign(weight=weights)
    results, teams = played(matches), teams_of(matches)
    if results.empty:
        raise ValueError("There are no results to fit: no row has home_goals and away_goals.")
    weight = results["weight"].to_numpy(float)
    refuse(
        results[[*TEAMS, "weight"]], ~(weight >= 0) | np.isinf(weight), "weights must be 0 or more"
    )
    table = pd.DataFrame(index=teams) if covariates is None else standardise(covariates, teams)
    pairs = pairings(results, teams, weight * decay_weights(results, half_life_days))

    from .model import hierarchy, model_data  # JAX loads here, after the input has passed
    from .sampler import sample

    settings: dict[str, Any] = {"chains": chains, "warmup": warmup, "draws": draws, "seed": seed}
    # Correlated covariates slow the sampler. A rotation parts them, and leaves β's prior as it is.
    x = table.to_numpy(float)
    rotation = np.linalg.eigh(x.T @ x)[1]
    data = model_data(pairs, x @ rotation)
    for target in [0.85, 0.99] if target_accept is None else [target_accept]:
        padded = sample(hierarchy, **data, **settings, target_accept=target, warn=False)
        if not padded.divergences:  # with few results, only the shorter steps may be safe
            break
    labels = dict.fromkeys(["beta_attack", "beta_defence"], list(table.columns))
    samples = padded.samples | {name: padded.samples[name] @ rotation.T for name in labels}
    samples |= {name: samples[name][..., : len(teams)] for name in EFFECTS}
    samples = {name: values for name, values in samples.items() if values.size}
    result = Fit(Posterior(samples, padded.diverging, labels), teams)
    if warn:
        result.warn()
    return result
