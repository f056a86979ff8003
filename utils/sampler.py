"""Run chains of numpyro's NUTS side by side."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event
from typing import Any

import jax
import numpy as np
import pandas as pd

from .compiler import STRIDE, sampler_for
from .matches import at_least
from .posterior import Posterior
from .progress import progress


def sample(
    model: Callable,
    /,
    *,
    chains: int = 4,
    warmup: int = 500,
    draws: int = 1000,
    target_accept: float = 0.9,
    seed: int = 0,
    warn: bool = True,
    **data: Any,
) -> Posterior:
    """Sample the posterior of `model(**data)`. New data of the same shape needs no new compiling.

    Warns if the chains have not converged, unless `warn` is False.
    """
    at_least(1, chains=chains)
    at_least(0, warmup=warmup, seed=seed)
    at_least(4, draws=draws)
    if not 0 < target_accept < 1:
        raise ValueError(f"target_accept must be between 0 and 1, not {target_accept}.")
    # Copies, because JAX remembers an array by its identity and would miss a change made in place.
    tables = list | np.ndarray | pd.Series | pd.DataFrame
    data = {name: np.array(v) if isinstance(v, tables) else v for name, v in data.items()}
    start, advance, size, arrays = sampler_for(model, data, warmup)
    strides, stop = -(-(warmup + draws) // STRIDE), Event()
    output: list[list] = [[] for _ in range(chains)]

    def run(chain: int) -> None:
        rng, settings = np.random.default_rng([seed, chain]), (float(target_accept), arrays)
        for _ in range(100):
            state = start(rng.uniform(-1, 1, size), int(rng.integers(2**31)), *settings)
            if np.isfinite(state.potential_energy):
                break
        else:
            raise ValueError(
                "The model's log density is not finite at any of 100 starting points. Look for "
                "missing or impossible data, and for a rate or a scale that can be negative."
            )
        while len(output[chain]) < strides and not stop.is_set():
            state, stride = advance(state, *settings)
            output[chain].append(jax.device_get(stride))

    bar = progress(range(chains * strides), "Sampling")
    with bar, ThreadPoolExecutor(os.cpu_count()) as pool:  # JAX releases the GIL while it runs
        running = [pool.submit(run, chain) for chain in range(chains)]
        try:
            while wait(running, timeout=0.2).not_done:
                bar.update(sum(map(len, output)) - bar.n)
        finally:
            stop.set()
    for chain in running:
        chain.result()

    def join(*parts: np.ndarray) -> np.ndarray:
        joined = np.concatenate(parts).reshape(chains, strides * STRIDE, *parts[0].shape[1:])
        return joined[:, warmup : warmup + draws].astype(bool if joined.dtype == bool else float)

    posterior = Posterior(*jax.tree.map(join, *sum(output, [])))
    if warn:
        posterior.warn()
    return posterior
