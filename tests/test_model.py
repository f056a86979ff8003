"""The fast model, lesson 9's model and a scipy calculation are one distribution."""

import jax
import nbformat
import numpy as np
import numpyro
import numpyro.distributions as dist
import pytest
from numpyro.infer.util import log_density
from scipy import special, stats

import utils
from tools.build_notebooks import ROOT
from tools.simulation_check import coverage, ranks
from utils.compiler import evaluate
from utils.encoding import pairings
from utils.matches import as_matches
from utils.model import hierarchy, model_data

MATCHES = as_matches(utils.load_premier_league("2023-24"))
TEAMS = utils.teams_of(MATCHES)
X = utils.standardise(utils.load_ratings("2023-24")[["attack", "defence"]], TEAMS).to_numpy()


@pytest.fixture(autouse=True)
def double_precision():
    jax.config.update("jax_enable_x64", True)
    yield
    jax.config.update("jax_enable_x64", False)


def scipy_density(p, matches, weights):
    """The model as docs/model.md states it, one match at a time."""
    total = stats.norm.logpdf(
        [p["mu_defence"], p["mu_home"], *p["beta_attack"], *p["beta_defence"]]
    ).sum()
    sa, sb, sg, rho = p["sigma_attack"], p["sigma_defence"], p["sigma_home"], p["correlation"]
    total += stats.halfnorm.logpdf([sa, sb, sg]).sum() + stats.beta.logpdf(rho, 2, 4, -1, 2)
    total += stats.norm.logpdf(p["dependence"], 0, 0.2)
    gaps = np.c_[
        p["attack"] - X @ p["beta_attack"], p["defence"] - p["mu_defence"] - X @ p["beta_defence"]
    ]
    covariance = [[sa**2, rho * sa * sb], [rho * sa * sb, sb**2]]
    total += stats.multivariate_normal.logpdf(gaps, cov=covariance).sum()
    total += stats.norm.logpdf(p["home_advantage"], p["mu_home"], sg).sum()
    for match, weight in zip(matches.itertuples(), weights, strict=True):
        h, a, x, y = (
            TEAMS.index(match.home_team),
            TEAMS.index(match.away_team),
            match.home_goals,
            match.away_goals,
        )
        lam = np.exp(
            p["attack"][h] + p["defence"][a] + (0 if match.neutral else p["home_advantage"][h])
        )
        mu = np.exp(p["attack"][a] + p["defence"][h])
        d = np.clip(p["dependence"], 0.99 * max(-1 / lam, -1 / mu), 0.99 * min(1, 1 / (lam * mu)))
        tau = {(0, 0): 1 - lam * mu * d, (0, 1): 1 + lam * d, (1, 0): 1 + mu * d, (1, 1): 1 - d}
        total += weight * (
            np.log(tau.get((x, y), 1)) + stats.poisson.logpmf([x, y], [lam, mu]).sum()
        )
    return total


def fast_density(seed, matches, weights):
    """A random point, and the fast model's log density there in the model's own parameters."""
    data = model_data(pairings(matches, TEAMS, weights), X)
    position = np.random.default_rng(seed).normal(size=71)
    position[4] = [-3, 0.5, 3][seed]  # δ, outside some fixtures' ranges at either end

    def parameters(position):
        return jax.flatten_util.ravel_pytree(evaluate(hierarchy, position, data)[1])[0]

    potential, point = jax.jit(lambda position: evaluate(hierarchy, position, data)[:2])(position)
    stretch = np.linalg.slogdet(jax.jit(jax.jacfwd(parameters))(position))[1]
    factorials = weights @ special.gammaln(matches[["home_goals", "away_goals"]] + 1).sum(axis=1)
    return jax.device_get(point), -potential - stretch - factorials


def lesson_density(p):
    namespace = {"numpyro": numpyro, "dist": dist, "jnp": jax.numpy, "np": np, "utils": utils}
    for cell in nbformat.read(ROOT / "solutions" / "09_full_hierarchy.ipynb", 4).cells:
        if "model" in cell.metadata.get("tags", []):
            exec(cell.source, namespace)
    sa, sb, sg, rho = p["sigma_attack"], p["sigma_defence"], p["sigma_home"], p["correlation"]
    effects = ["attack", "defence", "home_advantage"]
    sites = {name: p[name] for name in p if name not in [*effects, "correlation"]}
    sites |= {"u": (rho + 1) / 2, "z_home": (p["home_advantage"] - p["mu_home"]) / sg}
    sites["z_attack"] = (p["attack"] - X @ p["beta_attack"]) / sa
    gap = (p["defence"] - p["mu_defence"] - X @ p["beta_defence"]) / sb
    sites["z_defence"] = (gap - rho * sites["z_attack"]) / np.sqrt(1 - rho**2)
    data = utils.encode(MATCHES, TEAMS) | {"covariates": X}
    total, trace = log_density(namespace["full_model"], (), data, sites)
    for name in effects:
        assert np.asarray(trace[name]["value"]) == pytest.approx(p[name])
    return total - np.log(2) - 20 * np.log(sa * sb * sg * np.sqrt(1 - rho**2))


@pytest.mark.parametrize("seed", range(3))
def test_lesson_9_the_fast_model_and_scipy_have_one_log_density(seed):
    point, fast = fast_density(seed, MATCHES, np.ones(380))
    expected = scipy_density(point, MATCHES, np.ones(380))
    assert fast == pytest.approx(expected, abs=1e-6)
    assert lesson_density(point) == pytest.approx(expected, abs=1e-6)


def test_weights_neutral_venues_repeats_and_a_team_without_results():
    rng = np.random.default_rng(0)
    matches = MATCHES.query("home_team != 'Luton' and away_team != 'Luton'")
    matches = matches.sample(300, replace=True, random_state=0).assign(
        neutral=rng.random(300) < 0.3
    )
    point, fast = fast_density(1, matches, weights := rng.random(300))
    assert fast == pytest.approx(scipy_density(point, matches, weights), abs=1e-6)


def test_intervals_cover_in_leagues_drawn_from_the_prior():
    jax.config.update("jax_enable_x64", False)
    table = coverage(ranks(30))
    assert 0.83 < table["in 90%"].mean() < 0.96
    assert 0.4 < table["in 50%"].mean() < 0.6
    assert table["uniform p"].min() > 1e-4
