"""The full Dixon–Coles hierarchy of lesson 9, in the coordinates that NUTS explores fastest.

Lesson 9 non-centres each team effect, as `spread * z`. That suits a team with few results, and
slows the sampler for a team with many. Here `z` is measured from where lesson 6's shrinkage formula
expects the effect to be, in units of the uncertainty that the formula leaves, so every `z` is close
to a standard normal whatever the data. The log of the stretch (the Jacobian) is added to the log
density, so the posterior is exactly lesson 9's: a poor guess costs speed, never accuracy.

Arrays of team effects have three rows (attack, defence, home advantage) and a column per team.
"""

import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist

from .encoding import pad
from .likelihood import Array, log_likelihood


def log_rates(effects: Array, home: Array, away: Array, at_home: Array) -> tuple[Array, Array]:
    attack, defence, advantage = effects
    return attack[home] + defence[away] + at_home * advantage[home], attack[away] + defence[home]


def from_average(effects: Array, information: Array) -> Array:
    """Effects less their league average, in which each team counts by its information."""
    total = information.sum(axis=-1, keepdims=True)
    return effects - (effects * information).sum(axis=-1, keepdims=True) / total


def rough_guess(pairs: dict[str, np.ndarray], n_teams: int) -> tuple[np.ndarray, np.ndarray]:
    """An unpooled estimate of each effect, and its information: the goals expected behind it."""
    home, away, at_home = pairs["home"], pairs["away"], pairs["at_home"]
    matches, home_goals, away_goals = pairs["totals"][:3]

    def by_team(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        hosts = [np.bincount(home, goals, n_teams) for goals in (x, y, x * at_home)]
        return np.array(hosts) + [np.bincount(away, goals, n_teams) for goals in (y, x, 0 * x)]

    goals, effects = by_team(home_goals, away_goals), np.zeros((3, n_teams))
    for row in [0, 1, 2] * 20:  # scale one row at a time until expected goals match real ones
        expected = by_team(*matches * np.exp(log_rates(effects, home, away, at_home)))
        seen, wanted = (
            (goals[row], expected[row]) if row < 2 else (goals[2].sum(), expected[2].sum())
        )
        effects[row] += np.log((seen + 1) / (wanted + np.exp(effects[row])))
    information = expected + 1e-6
    return from_average(effects + (goals - expected) / (expected + 1), information), information


def stretch(z: Array, spread: Array, information: Array) -> tuple[Array, Array, Array]:
    """`z` in the posterior's expected shape, the data's share in it, and the log Jacobian."""
    pooling = 1 / (1 + information * spread**2)
    width, share = jnp.sqrt(pooling), information / information.sum(axis=1, keepdims=True)
    # Results cannot see a shift that all teams share, so that direction keeps the prior's width.
    shared = jnp.sqrt((share * pooling).sum(axis=1, keepdims=True))
    shift = (share * width * z).sum(axis=1, keepdims=True) / (shared * (1 + shared))
    log_stretch = jnp.log(width).sum() - jnp.log(shared).sum()
    return width * z + (1 - pooling) * shift, 1 - pooling, log_stretch


def hierarchy(pairs: dict[str, Array], covariates: Array, guess: Array, information: Array) -> None:
    """The model. Names that start with an underscore are the sampler's coordinates."""
    sigma = numpyro.sample("_sigma", dist.HalfNormal(1).expand([3]))
    correlation = 2 * numpyro.sample("_correlation", dist.Beta(2, 4)) - 1
    dependence = 0.2 * numpyro.sample("_dependence", dist.Normal(0, 1))
    beta = 0.1 * numpyro.sample("_beta", dist.Normal(0, 10).expand([2, len(covariates)]))
    predicted = jnp.vstack([beta @ covariates, jnp.zeros(guess.shape[1])])

    # `standard` holds lesson 9's standard normals. Defence is drawn given attack.
    spread = (sigma * jnp.array([1, jnp.sqrt(1 - correlation**2), 1]))[:, None]
    z = numpyro.sample("_z", dist.Normal().expand(guess.shape).mask(False))
    noise, trust, log_stretch = stretch(z, spread, information)
    standard = noise + trust * (guess - from_average(predicted, information)) / spread
    follows = jnp.array([[0], [1], [0]]) * correlation * sigma[1] * standard[0]
    standard -= trust * from_average(follows, information) / spread
    numpyro.factor("teams", dist.Normal().log_prob(standard).sum() + log_stretch)
    effects = predicted + follows + spread * standard

    # Results pin down the league's scoring level and its mean home advantage, so those are sampled,
    # in units of about their posterior width, and the two means, `mu`, follow.
    average = (effects * information).sum(axis=1) / information.sum(axis=1)
    offset = jnp.array([average[0] + average[1], average[2]])
    unit = 2 / jnp.sqrt(4 + information.sum(axis=1)[1:])
    mu = unit * numpyro.sample("_level", dist.Normal(offset / unit, 1 / unit)) - offset
    effects += jnp.array([0, mu[0], mu[1]])[:, None]

    rates = log_rates(effects, pairs["home"], pairs["away"], pairs["at_home"])
    numpyro.factor("results", log_likelihood(pairs["totals"], *rates, dependence))

    names = "attack defence home_advantage sigma_attack sigma_defence sigma_home mu_defence mu_home"
    names += " beta_attack beta_defence correlation dependence"
    values = *effects, *sigma, *mu, *beta, correlation, dependence
    for name, value in zip(names.split(), values, strict=True):
        numpyro.deterministic(name, value)


def round_up(size: int) -> int:
    """The next of 4, 5, 6 or 7 times a power of two."""
    step = 2 ** max(size.bit_length() - 3, 0)
    return -(-size // step) * step


def model_data(pairs: dict[str, np.ndarray], covariates: np.ndarray) -> dict[str, Array]:
    """The arguments of `hierarchy`, padded with empty pairings and teams to a few fixed sizes."""
    n_pairs, n_teams = round_up(max(len(pairs["home"]), 380)), round_up(max(len(covariates), 20))
    guess, information = rough_guess(pairs, n_teams)
    return {
        "pairs": {name: pad(values, n_pairs) for name, values in pairs.items()},
        "covariates": pad(covariates.T, n_teams),
        "guess": guess,
        "information": information,
    }
