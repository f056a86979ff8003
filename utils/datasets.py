"""The data sets that the course uses. docs/data.md credits their sources."""

import os
from pathlib import Path

import pandas as pd
from platformdirs import user_cache_path

from .matches import TEAMS

DATA = Path(__file__).parent / "data"
INTERNATIONALS = (
    "https://raw.githubusercontent.com/martj42/international_results/"
    "65d212aac5deec5157071dcf6e9b05fce0223c84/"
)
SHA256 = {
    "results.csv": "100afa17b2258ffcc0e9ef9612e374c5349e2b9390ec450b72147d4643c42070",
    "shootouts.csv": "2acdc95fdad14f5f17200150a1a4a5fa6c2ccf57d31c8b4f61a2c7d9c0493113",
}


def one_season(table: pd.DataFrame, season: str) -> pd.DataFrame:
    if season not in (seasons := list(table["season"].unique())):
        raise ValueError(f"No season {season!r}. Choose from {', '.join(seasons)}.")
    return table[table["season"] == season].reset_index(drop=True)


def load_premier_league(season: str | None = None) -> pd.DataFrame:
    """One season such as "2015-16", or all twelve, in date order. Only 2023-24 has odds."""
    matches = pd.read_csv(DATA / "premier_league.csv", parse_dates=["date"])
    matches = matches.merge(pd.read_csv(DATA / "odds.csv"), on=["season", *TEAMS], how="left")
    return matches if season is None else one_season(matches, season).dropna(axis=1, how="all")


def load_ratings(season: str) -> pd.DataFrame:
    """FIFA video-game ratings, a row per club. Some clubs are from outside that season's league."""
    ratings = one_season(pd.read_csv(DATA / "ratings.csv"), season)
    return ratings.drop(columns="season").set_index("team")


def download_folder() -> Path:
    return Path(os.environ.get("FOOTBALL_BAYES_DATA") or user_cache_path("football-bayes"))


def fetch(name: str) -> Path:
    """A verified copy of one file of the internationals, downloaded if there is none."""
    import pooch

    folder = download_folder()
    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(INTERNATIONALS + name, SHA256[name], name, folder))
    except (OSError, ValueError) as error:
        raise OSError(
            f"Could not get a good copy of {name} ({type(error).__name__}). Try again, or save "
            f"{' and '.join(INTERNATIONALS + file for file in SHA256)} in {folder}, or in a "
            "folder named by the environment variable FOOTBALL_BAYES_DATA."
        ) from error


def load_internationals() -> pd.DataFrame:
    """Men's internationals since 1872. Scores include extra time, and leave out shoot-outs."""
    matches = pd.read_csv(fetch("results.csv"), parse_dates=["date"])
    shootouts = pd.read_csv(fetch("shootouts.csv"), parse_dates=["date"])
    matches = matches.merge(shootouts[["date", *TEAMS, "winner"]], how="left")
    names = {"home_score": "home_goals", "away_score": "away_goals", "winner": "shootout_winner"}
    return matches.rename(columns=names)
