"""League tables, real and simulated."""

from collections.abc import Mapping
from itertools import permutations

import numpy as np
import pandas as pd

from .forecast import Fit
from .likelihood import Array, sample_scores
from .matches import GOALS, TEAMS, as_matches, at_least, played, refuse, team_numbers, teams_of


def one_league(matches: pd.DataFrame) -> pd.DataFrame:
    for name in ("season", "division"):
        if name in matches and matches[name].nunique() > 1:
            raise ValueError(f"Choose one {name} from {matches[name].dropna().unique().tolist()}.")
    return as_matches(matches)


def tally(matches: pd.DataFrame, teams: list[str], x: Array, y: Array) -> Array:
    """Points, goal difference and goals by team, from goals whose last axis is the match."""
    hosts, guests = (np.eye(len(teams))[team_numbers(matches[side], teams)] for side in TEAMS)
    return sum(
        np.array([3 * (scored > conceded) + (scored == conceded), scored - conceded, scored]) @ side
        for scored, conceded, side in [(x, y, hosts), (y, x, guests)]
    )


def league_table(
    matches: pd.DataFrame, deductions: Mapping[str, float] | None = None
) -> pd.DataFrame:
    """The table so far, by points, goal difference and goals. `deductions` maps teams to points."""
    matches, docked = one_league(matches), pd.Series(deductions, dtype=float)
    teams, results = teams_of(matches), played(matches)
    refuse(docked.to_frame("points"), ~(docked >= 0), "give a deduction as the points lost")
    totals = tally(results, teams, *results[GOALS].to_numpy().T)
    totals[0, team_numbers(docked.index, teams)] -= docked
    order = ["points", "goal_difference", "goals"]
    table = pd.DataFrame(totals.T, teams, order).astype(float if (docked % 1).any() else int)
    table.insert(0, "played", [int(results[TEAMS].eq(team).sum().sum()) for team in teams])
    return table.sort_values(order, ascending=False, kind="stable")


def add_remaining_fixtures(matches: pd.DataFrame) -> pd.DataFrame:
    """The matches, then an undated row for each one that a double round robin still lacks."""
    matches = one_league(matches)
    cause = "this pairing came before, so the table is not one double round robin"
    refuse(matches[TEAMS], matches.duplicated(TEAMS), cause)
    listed = set(matches[TEAMS].itertuples(index=False, name=None))
    rest = [pair for pair in permutations(teams_of(matches), 2) if pair not in listed]
    shared = {name: matches[name].iloc[0] for name in ("season", "division") if name in matches}
    added = pd.DataFrame(rest, columns=TEAMS).assign(neutral=False, **shared)
    return pd.concat([matches, added] if rest else [matches], ignore_index=True)


def simulate_season(
    fit: Fit,
    season_matches: pd.DataFrame,
    n: int = 10_000,
    deductions: Mapping[str, float] | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Each team's chance of each final position, from playing the unplayed rows `n` times."""
    at_least(1, n=n)
    table, rng = league_table(season_matches, deductions), np.random.default_rng(seed)
    teams, fixtures = list(table.index), season_matches[season_matches["home_goals"].isna()]
    home_rate, away_rate = map(np.ascontiguousarray, fit.rates(fixtures))
    counts, places = np.zeros((len(teams), len(teams))), np.arange(len(teams))
    # One posterior draw lasts a whole season. Batches keep the memory small.
    draws = np.resize(rng.permutation(len(home_rate)), n)
    for batch in np.array_split(draws, min(n, 1 + n * (len(fixtures) + len(teams)) // 100_000)):
        goals = sample_scores(home_rate[batch], away_rate[batch], fit.dependence[batch, None], rng)
        totals = tally(fixtures, teams, *goals) + table.to_numpy(float).T[1:, None]
        ranked = np.lexsort([rng.random(totals[0].shape), *-totals[::-1]])
        np.add.at(counts, (ranked, places), 1)
    chances = pd.DataFrame(counts / n, teams, places + 1).rename_axis(
        index="team", columns="position"
    )
    return chances.iloc[np.argsort(counts @ places, kind="stable")]
