"""Compile numpyro's NUTS for a model once, with the data as arguments, and keep the result."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

import jax
import numpy as np
from jax.experimental.compilation_cache import compilation_cache
from numpyro import handlers
from numpyro.distributions import biject_to
from numpyro.infer import NUTS
from numpyro.infer.util import ParamInfo, log_density
from platformdirs import user_cache_path

from .likelihood import Array

STRIDE = 100  # iterations per compiled call: progress and interrupts come between calls
OPTIONS: dict[str, Any] = {"xla_backend_optimization_level": 1}  # compiles sooner, runs as fast
if jax.__version_info__[:2] in [(0, 7), (0, 10)]:  # Colab's JAX, and the last for Python 3.11
    OPTIONS["xla_cpu_use_fusion_emitters"] = False  # their older code generator is twice as quick

if not jax.config.values["jax_compilation_cache_dir"]:  # keep compiled models across restarts
    compilation_cache.set_cache_dir(str(user_cache_path("football-bayes") / "compiled"))
    compilation_cache.reset_cache()
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.1)


def evaluate(model: Callable, position: Array | None, data: dict) -> tuple[Array, dict, int]:
    """Run a model at an unconstrained position: (minus log density, named values, dimensions)."""
    used, log_stretch = 0, 0.0

    def next_value(site: dict) -> Array:
        nonlocal used, log_stretch
        if site["type"] != "sample" or site["is_observed"]:
            return None
        if site["fn"].support.is_discrete:
            raise ValueError(f'NUTS cannot sample the discrete "{site["name"]}". Is obs= missing?')
        transform = biject_to(site["fn"].support)
        shape = transform.inverse_shape(site["fn"].shape())
        first, used = used, used + int(np.prod(shape))
        free = jax.numpy.zeros(shape) if position is None else position[first:used].reshape(shape)
        value = transform(free)
        log_stretch += transform.log_abs_det_jacobian(free, value).sum()
        return value

    total, trace = log_density(handlers.substitute(model, substitute_fn=next_value), (), data, {})
    values = {
        name: site["value"]
        for name, site in trace.items()
        if site["type"] in ("sample", "deterministic") and not site.get("is_observed")
        if not name.startswith("_")
    }
    return -total - log_stretch, values, used


@dataclass(frozen=True)
class Traced:
    """A model's log density. Two are equal if they compute the same thing, whatever their source.

    So an edit to a model, to a function that it calls or to a global that it reads is always seen.
    """

    program: str
    size: int
    density: Callable = field(compare=False)
    data: dict = field(compare=False)


def trace(model: Callable, data: dict[str, Any]) -> Traced:
    """Trace a model, leaving open as much of its data as it can run without knowing."""

    def with_open(names: list[str]) -> Traced:
        known = partial(model, **{name: data[name] for name in data if name not in names})
        arrays = jax.device_put({name: data[name] for name in names}, jax.devices("cpu")[0])
        sizes = []
        jax.eval_shape(lambda arrays: sizes.append(evaluate(known, None, arrays)[2]), arrays)
        density = jax.jit(
            lambda position, arrays: evaluate(known, position, arrays)[:2], keep_unused=True
        )
        program = density.lower(np.zeros(sizes[0]), arrays).as_text()
        return Traced(program, sizes[0], density, arrays)

    numbers = [
        name for name in data if isinstance(data[name], np.ndarray | jax.Array | dict | float | int)
    ]
    for names in numbers, [name for name in numbers if not isinstance(data[name], int)]:
        with suppress(TypeError, IndexError):  # the model needs a value, such as a plate's size
            return with_open(names)
    return with_open([])


@lru_cache(maxsize=12)
def compile_nuts(model: Traced, warmup: int) -> tuple[Callable, Callable]:
    """Two functions: one starts a chain, and the other advances it by STRIDE iterations."""

    def begin(position: Array, seed: Array, target: Array, data: dict) -> tuple[NUTS, Any]:
        nuts = NUTS(
            potential_fn=lambda at: model.density(at, data)[0],
            step_size=0.1,
            target_accept_prob=target,
        )
        # The first step goes without a gradient, which saves compiling the gradient twice.
        first = ParamInfo(position, model.density(position, data)[0], 0 * position)
        return nuts, nuts.init(jax.random.PRNGKey(seed), warmup, first)

    def advance(state: Any, target: Array, data: dict) -> tuple[Any, tuple[dict, Array]]:
        nuts, _ = begin(state.z, 0, target, data)

        def step(state: Any, _: None) -> tuple[Any, tuple[dict, Array]]:
            state = nuts.sample(state, (), {})
            return state, (model.density(state.z, data)[1], state.diverging)

        return jax.lax.scan(step, state, length=STRIDE)

    start = jax.jit(lambda *args: begin(*args)[1]).lower(np.zeros(model.size), 0, 0.8, model.data)
    with ThreadPoolExecutor() as pool:
        compiling = pool.submit(start.compile, OPTIONS)
        stride = jax.jit(advance).lower(start.out_info, 0.8, model.data).compile(OPTIONS)
        return compiling.result(), stride
