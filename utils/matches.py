"""The one table that goes everywhere: its columns, and the rules that its rows obey."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

import numpy as np
import pandas as pd

TEAMS = ["home_team", "away_team"]
GOALS = ["home_goals", "away_goals"]
ODDS = ["odds_home", "odds_draw", "odds_away"]
OUTCOMES = ["home_win", "draw", "away_win"]
MAX_GOALS = 200


def require(table: pd.DataFrame, columns: Sequence[str]) -> None:
    """Refuse anything but a DataFrame that has these columns."""
    if not isinstance(table, pd.DataFrame):
        raise TypeError(f"Expected a DataFrame with {list(columns)}, not {type(table).__name__}.")
    if missing := [name for name in columns if name not in table]:
        raise ValueError(f"The table lacks the columns {missing}. It has {list(table.columns)}.")


def at_least(least: int, **settings: object) -> None:
    """Refuse any setting that is not a whole number of at least this size."""
    for name, value in settings.items():
        if not isinstance(value, int | np.integer) or value < least:
            raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")


def refuse(rows: pd.DataFrame, wrong: Iterable[bool], cause: str) -> None:
    """Raise an error that names the first wrong row by its label, and shows its values."""
    if len(at := np.flatnonzero(np.asarray(wrong))):
        values = ", ".join(f"{name} = {value}" for name, value in rows.iloc[at[0]].items())
        others = f" {len(at)} rows have this fault." if len(at) > 1 else ""
        raise ValueError(f"Row {rows.index[at[0]]}: {cause} ({values}).{others}")


def as_fixtures(table: pd.DataFrame) -> pd.DataFrame:
    """A copy with two different teams in each row, and `neutral` as True or False."""
    require(table, TEAMS)
    teams = table[TEAMS]
    refuse(teams, (teams.isna() | teams.eq("")).any(axis=1), "a team's name is missing")
    refuse(teams, np.equal(*teams.to_numpy().T), "a team cannot play itself")
    if "neutral" not in table:
        return table.assign(neutral=False)
    neutral = table["neutral"].astype(object).where(table["neutral"].notna(), False)
    refuse(table[["neutral"]], ~neutral.isin([True, False]), "neutral must be True or False")
    return table.assign(neutral=neutral.astype(bool))


def as_matches(table: pd.DataFrame) -> pd.DataFrame:
    """Fixtures whose goals are both whole numbers, or both missing if the match is unplayed."""
    require(table, TEAMS + GOALS)
    matches, shown = as_fixtures(table), table[TEAMS + GOALS]
    for name in GOALS:
        goals = pd.to_numeric(table[name], errors="coerce").to_numpy(float, na_value=np.nan)
        whole = (goals >= 0) & (goals <= MAX_GOALS) & (goals == goals.round())
        cause = f"{name} must be a whole number from 0 to {MAX_GOALS}"
        refuse(shown, table[name].notna().to_numpy() & ~whole, cause)
        matches[name] = goals
    refuse(shown, np.not_equal(*np.isnan(matches[GOALS].to_numpy()).T), "one score is missing")
    return matches


def dates(matches: pd.DataFrame) -> pd.Series:
    """The day of each match. Only unplayed matches may lack one."""
    require(matches, ["date"])
    days = pd.to_datetime(matches["date"], format="ISO8601", errors="coerce")
    wrong = days.isna() & matches.filter(["date", *GOALS]).notna().any(axis=1)
    refuse(matches.filter(["date", *TEAMS]), wrong, "the date must be a date, or like 2024-08-16")
    return days.dt.tz_localize(None).dt.normalize()


def played(matches: pd.DataFrame) -> pd.DataFrame:
    """The rows that have a score."""
    return matches[matches["home_goals"].notna()]


def teams_of(matches: pd.DataFrame) -> list[str]:
    """Every team in the table, in alphabetical order."""
    return sorted(set(matches["home_team"].unique()) | set(matches["away_team"].unique()), key=str)


def team_numbers(names: Iterable[str], teams: Sequence[str]) -> np.ndarray:
    """The position of each name in `teams`. An unknown name is an error, with a suggestion."""
    wanted = pd.Index(names)
    numbers = pd.Index(teams).get_indexer(wanted)
    if (numbers < 0).any():
        name = str(wanted[numbers < 0][0])
        folded = {str(team).casefold(): team for team in teams}
        close = get_close_matches(name.casefold(), folded, n=1)
        advice = f'did you mean "{folded[close[0]]}"?' if close else "it is not in the matches."
        raise ValueError(f'Unknown team "{name}": {advice}')
    return numbers
