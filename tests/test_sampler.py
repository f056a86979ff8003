import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
import pandas as pd
import pytest

import utils
from utils.compiler import shelf

SHAPE = [1.4]


def one_rate(goals):
    rate = numpyro.sample("rate", dist.Gamma(SHAPE[0], 1))
    numpyro.deterministic("blank", jnp.exp(-rate))
    numpyro.sample("goals", dist.Poisson(rate), obs=goals)


def mean_rate(model, **data):
    return utils.sample(model, **data)["rate"].mean()


def test_draws_match_the_conjugate_posterior():
    posterior = utils.sample(one_rate, goals=4, draws=2050)
    assert posterior.samples["rate"].shape == (4, 2050)
    assert [posterior["rate"].mean(), posterior["rate"].var()] == pytest.approx(
        [2.7, 1.35], rel=0.1
    )
    assert posterior["blank"] == pytest.approx(np.exp(-posterior["rate"]), rel=1e-5)


def test_new_data_and_a_rerun_cell_do_not_compile_again():
    mean_rate(one_rate, goals=4), mean_rate(one_rate, goals=[4, 4])
    compiled = shelf.cache_info().misses
    rerun = type(one_rate)(one_rate.__code__, globals())
    assert mean_rate(rerun, goals=0) == pytest.approx(0.7, abs=0.1)
    assert mean_rate(rerun, goals=pd.Series([1, 2])) == pytest.approx(4.4 / 3, abs=0.1)
    assert shelf.cache_info().misses == compiled


def test_a_changed_global_is_never_stale(monkeypatch):
    assert mean_rate(one_rate, goals=4) == pytest.approx(2.7, abs=0.15)
    monkeypatch.setitem(globals(), "SHAPE", [10.0])
    assert mean_rate(one_rate, goals=4) == pytest.approx(7, abs=0.25)


@pytest.mark.parametrize("dtype", [int, np.int32])
def test_data_changed_in_place_is_never_stale(dtype):
    goals = np.ones(2000, dtype)
    for expected in (1, 2):
        assert mean_rate(lambda: one_rate(goals)) == pytest.approx(expected, abs=0.01)
        assert mean_rate(one_rate, goals=goals) == pytest.approx(expected, abs=0.01)
        goals[500:1500] = 3


def test_a_model_may_use_numpy_and_sizes_on_its_data():
    def model(goals, n_rates):
        with numpyro.plate("rates", n_rates):
            one_rate(np.max(goals[goals < 9]))

    assert mean_rate(model, goals=[4, 9], n_rates=2) == pytest.approx(2.7, abs=0.15)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (lambda: one_rate(None), 'discrete "goals". Is obs= missing'),
        (lambda: None, "nothing to learn"),
        (lambda: (one_rate(1), numpyro.factor("broken", jnp.nan)), "not finite"),
    ],
)
def test_a_model_that_cannot_be_sampled_says_why(model, message):
    with pytest.raises(ValueError, match=message):
        utils.sample(model)


def test_the_funnel_is_reported():
    def funnel():
        width = numpyro.sample("width", dist.LogNormal(0, 3))
        numpyro.sample("effects", dist.Normal(0, width).expand([9]))

    with pytest.warns(utils.ConvergenceWarning, match="diverged: raise target_accept"):
        utils.sample(funnel, target_accept=0.5)


def test_draws_that_are_not_numbers_are_reported():
    draws = np.random.default_rng(0).normal(size=(2, 1000))
    posterior = utils.Posterior({"good": draws, "bad": draws * np.nan}, 0 * draws)
    assert posterior.problems() == ["bad has draws that are not finite: check its formula."]
