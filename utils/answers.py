"""Reduce a learner's answer to plain data, and compare it with a recorded one.

A reading maps each part of an answer to text, or to {"values": nested lists, "labels": names}.
"""

import zlib
from collections import OrderedDict
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

Reading = dict[str, Any]
POINTS = 4


class Blank(Exception):
    """The answer still holds the scaffold's `...`."""


def read(answer: Any, name: str = "the answer") -> Reading:
    """Read numbers, text or a table, whichever container they come in."""
    if isinstance(answer, dict):
        answer = pd.Series(answer)
    cells = np.asarray(answer, dtype=object)
    if any(cell is ... for cell in cells.flat):
        raise Blank
    if cells.size and all(isinstance(cell, str) for cell in cells.flat):
        return {name: ", ".join(cell.strip(" ().").casefold() for cell in cells.flat)}
    if any(cell is None for cell in cells.flat):
        return {name: "None"}
    try:
        values = np.asarray(answer, dtype=float).squeeze()
    except (TypeError, ValueError):
        return {name: type(answer).__name__}
    axes = [axis for axis in getattr(answer, "axes", []) if len(axis) > 1]
    labels = [list(axis) if axis.inferred_type == "string" else None for axis in axes]
    return {name: {"values": values.tolist(), "labels": labels}}


def read_model(model: Callable, data: dict[str, Any]) -> Reading:
    """Read a numpyro model: each prior, the likelihood and each deterministic, at fixed points."""
    import jax
    from numpyro import handlers
    from numpyro.distributions import biject_to
    from numpyro.infer.util import compute_log_probs

    def fixed_value(point: Any, site: dict) -> Any:
        if site["type"] != "sample" or site["is_observed"]:
            return None
        if site["fn"].support.is_discrete:
            raise ValueError(f'"{site["name"]}" is discrete and has no data. Is obs= missing?')
        transform = biject_to(site["fn"].support)
        rng = np.random.default_rng(zlib.crc32(site["name"].encode()))
        points = rng.uniform(-0.5, 0.5, (POINTS, *transform.inverse_shape(site["fn"].shape())))
        return transform(jax.numpy.asarray(points)[point])

    def parts_at(point: Any) -> OrderedDict:
        pinned = handlers.substitute(model, substitute_fn=partial(fixed_value, point))
        log_probs, trace = compute_log_probs(pinned, (), arrays, {})
        if not trace:
            raise ValueError("the model never calls numpyro.sample")
        parts, likelihood = OrderedDict(), 0.0
        for name, site in trace.items():
            if site["type"] == "deterministic":
                parts[f'the value of "{name}"'] = jax.numpy.ravel(site["value"])[:5]
            elif site.get("is_observed"):
                likelihood += log_probs[name]
            elif site["type"] == "sample":
                parts[f'the prior of "{name}"'] = log_probs[name]
        return parts | {"the likelihood": likelihood}

    arrays = {k: np.asarray(v) if isinstance(v, list | pd.Series) else v for k, v in data.items()}
    compiled = jax.jit(parts_at)
    parts = jax.tree.map(lambda *values: np.array(values), *map(compiled, range(POINTS)))
    # Only changes between points count, so a constant term may be kept or dropped.
    return {name: read(np.diff(values, axis=0), name)[name] for name, values in parts.items()}


def difference(given: Reading, wanted: Reading, tolerance: float | None) -> str | None:
    """A sentence on the first way in which two readings differ, or None if they agree."""
    if missing := [name for name in wanted if name not in given]:
        return f"I cannot find {missing[0]}. Use the names that the exercise gives."
    if extra := [name for name in given if name not in wanted and "the prior" in name]:
        return f"I did not expect {extra[0]}. Use the names that the exercise gives."
    for name, right in wanted.items():
        if isinstance(right, str) or isinstance(given[name], str):
            if given[name] == right:
                continue
            if isinstance(right, str):
                return "That is not it." if isinstance(given[name], str) else "I expected text."
            return f"I expected numbers, and got {given[name][:40]!r}."
        values, target = np.array(given[name]["values"]), np.array(right["values"])
        if values.shape != target.shape:
            return f"I expected {describe(target)} for {name}, and got {describe(values)}."
        for axis, (ours, theirs) in enumerate(
            zip(right["labels"], given[name]["labels"], strict=False)
        ):
            if ours and theirs and set(ours) == set(theirs):
                values = values.take([theirs.index(label) for label in ours], axis)
        # By default allow for float32 and light rounding. In a model's parts, errors accumulate.
        size = abs(np.nan_to_num(target, posinf=0, neginf=0))
        exact = 1e-3 * size + 1e-9 if name == "the answer" else 0.01 + 2e-5 * size
        if not np.isclose(values, target, 0, exact if tolerance is None else tolerance, True).all():
            if not np.isfinite(values).all() and np.isfinite(target).all():
                return f"There is a NaN or an infinity in {name}."
            return f"Something is off in {name}." if values.ndim else f"It is not {values:.4g}."
    return None


def describe(values: np.ndarray) -> str:
    return f"{' by '.join(map(str, values.shape))} numbers" if values.ndim else "one number"
