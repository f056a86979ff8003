"""Compile numpyro's NUTS for a model once, with the data as arguments, and keep the result."""

from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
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
from .model import hierarchy

STRIDE = 100  # iterations per compiled call: progress and interrupts come between calls
OPTIONS: dict[str, Any] = {"xla_backend_optimization_level": 1}  # compiles sooner, runs as fast
if jax.__version_info__[:2] in [(0, 7), (0, 10)]:  # Colab's JAX, and the last for Python 3.11
    OPTIONS["xla_cpu_use_fusion_emitters"] = False  # their older code generator is twice as quick

if not jax.config.values["jax_compilation_cache_dir"]:  # keep compiled models across restarts
    compilation_cache.set_cache_dir(str(user_cache_path("football-bayes") / "compiled"))
    compilation_cache.reset_cache()
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.1)
if "jax_embedded_constants_max_bytes" in jax.config.values:  # `shelf` must see every constant
    jax.config.update("jax_embedded_constants_max_bytes", 2**30)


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


def lower(model: Callable, data: dict[str, Any]) -> tuple[Callable, dict, int, str]:
    """A model's density function, its open data, its dimensions, and the program that it runs.

    As much data as possible is left open, to be given at each call and not built into the program.
    """

    def leaving_open(names: list[str]) -> tuple[Callable, dict, int, str]:
        known = partial(model, **{name: data[name] for name in data if name not in names})
        arrays = jax.device_put({name: data[name] for name in names}, jax.devices("cpu")[0])
        sizes = []
        jax.eval_shape(lambda arrays: sizes.append(evaluate(known, None, arrays)[2]), arrays)
        density = jax.jit(lambda at, arrays: evaluate(known, at, arrays)[:2], keep_unused=True)
        return density, arrays, sizes[0], density.lower(np.zeros(sizes[0]), arrays).as_text()

    numeric = np.ndarray | jax.Array | dict | float | int
    numbers = [name for name in data if isinstance(data[name], numeric)]
    for names in numbers, [name for name in numbers if not isinstance(data[name], int)]:
        with suppress(TypeError, IndexError):  # the model needs a value, such as a plate's size
            return leaving_open(names)
    return leaving_open([])


@lru_cache(maxsize=12)
def shelf(program: Hashable, warmup: int) -> list:
    """Where the sampler for a program is kept.

    The key is what the model computes, so an edit to it, to a function that it calls or to a
    global that it reads is always seen, while rerunning the same definition costs nothing.
    """
    return []


def compile_nuts(density: Callable, data: dict, size: int, warmup: int) -> list[Callable]:
    """Two functions: one starts a chain, and the other advances it by STRIDE iterations."""

    def begin(position: Array, seed: Array, target: Array, data: dict) -> tuple[NUTS, Any]:
        nuts = NUTS(
            potential_fn=lambda at: density(at, data)[0], step_size=0.1, target_accept_prob=target
        )
        # The first step goes without a gradient, which saves compiling the gradient twice.
        first = ParamInfo(position, density(position, data)[0], 0 * position)
        return nuts, nuts.init(jax.random.PRNGKey(seed), warmup, first)

    def advance(state: Any, target: Array, data: dict) -> tuple[Any, tuple[dict, Array]]:
        nuts, _ = begin(state.z, 0, target, data)

        def step(state: Any, _: None) -> tuple[Any, tuple[dict, Array]]:
            state = nuts.sample(state, (), {})
            return state, (density(state.z, data)[1], state.diverging)

        return jax.lax.scan(step, state, length=STRIDE)

    start = jax.jit(lambda *args: begin(*args)[1]).lower(np.zeros(size), 0, 0.8, data)
    with ThreadPoolExecutor() as pool:
        compiling = pool.submit(start.compile, OPTIONS)
        stride = jax.jit(advance).lower(start.out_info, 0.8, data).compile(OPTIONS)
        return [compiling.result(), stride]


def sampler_for(model: Callable, data: dict[str, Any], warmup: int) -> tuple:
    """The functions that start and advance a chain, the model's dimensions, and its open data."""
    if own := model is hierarchy:  # no notebook edits it, so its data's shapes say what it computes
        arrays = jax.device_put(data, jax.devices("cpu")[0])
        kept = shelf((model, str(jax.tree.map(lambda x: (x.shape, x.dtype), arrays))), warmup)
        if kept:
            return *kept, arrays
    density, arrays, size, program = lower(model, data)
    if not size:
        raise ValueError("The model has nothing to learn: it needs a numpyro.sample without obs=.")
    if not own:
        kept = shelf(program, warmup)
    if not kept:
        kept += [*compile_nuts(density, arrays, size, warmup), size]
    return *kept, arrays
