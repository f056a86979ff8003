"""The shared code of the Football Bayes course. docs/reference.md describes every name here."""

from .datasets import load_internationals, load_premier_league, load_ratings
from .encoding import decay_weights, encode, pad, standardise
from .exercises import check, hint, score, solved
from .forecast import Fit, fit
from .likelihood import outcome_chances, sample_scores, tau
from .matches import OUTCOMES, teams_of
from .plots import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    SKY,
    decorate,
    plot_chances,
    plot_intervals,
    plot_trace,
    setup,
    slider,
)
from .posterior import ConvergenceWarning, Posterior
from .reader import read_matches, write_forecasts
from .scoring import base_rates, calibration, from_odds, happened, log_loss, paired_difference, rps
from .seasons import add_remaining_fixtures, league_table, simulate_season
from .walk_forward import absence, backtest


def __getattr__(name: str) -> object:
    """Load `sample`, and JAX with it, only when it is first used."""
    if name != "sample":
        raise AttributeError(f"module 'utils' has no attribute {name!r}")
    from .sampler import sample

    return sample
