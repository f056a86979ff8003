"""Draws from a posterior, and whether they can be trusted."""

import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd


class ConvergenceWarning(UserWarning):
    """The chains may not describe the posterior."""


class Posterior:
    """`samples` maps each name to an array of shape (chain, draw, ...)."""

    def __init__(
        self,
        samples: dict[str, np.ndarray],
        diverging: np.ndarray,
        labels: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self.samples, self.diverging, self.labels = samples, diverging, labels or {}
        self.divergences = int(diverging.sum())

    def __getitem__(self, name: str) -> np.ndarray:
        """One parameter's draws with the chains joined: shape (draw, ...)."""
        if name not in self.samples:
            raise KeyError(f"No parameter {name!r}. There are {list(self.samples)}.")
        return np.concatenate(self.samples[name])

    @cached_property
    def _mixing(self) -> pd.DataFrame:
        from numpyro.diagnostics import effective_sample_size, split_gelman_rubin

        rows, columns = [], []
        for name, values in self.samples.items():
            places = [",".join(map(str, place)) for place in np.ndindex(values.shape[2:])]
            rows += [f"{name}[{at}]" if at != "" else name for at in self.labels.get(name, places)]
            columns.append(values.reshape(*values.shape[:2], -1))
        draws = np.concatenate(columns, axis=-1)
        with np.errstate(all="ignore"):  # a constant has neither figure
            ess, r_hat = effective_sample_size(draws), split_gelman_rubin(draws)
        # Chains that alternate perfectly can send the estimate past infinity. Stan caps it so too.
        cap = self.diverging.size * np.log10(self.diverging.size)
        table = {"mean": draws.mean(axis=(0, 1)), "sd": draws.std(axis=(0, 1))}
        table |= {"ess": np.where((ess < 0) | (ess > cap), cap, ess), "r_hat": r_hat}
        return pd.DataFrame(table, index=rows)

    def diagnostics(self) -> pd.DataFrame:
        """A row per parameter: its mean, standard deviation, effective sample size and R-hat."""
        return self._mixing.copy()

    def problems(self, enough: int = 400) -> list[str]:
        """What is wrong with the chains, and what to do. Empty if they have converged.

        `enough` is the least effective sample size that will do.
        """
        ess, r_hat, found = self._mixing["ess"], self._mixing["r_hat"], []
        if not (finite := np.isfinite(self._mixing["mean"])).all():
            found.append(f"{finite.idxmin()} has draws that are not finite: check its formula.")
        if not self._mixing["sd"].max() > 0:
            found.append("Nothing moved: raise warmup, and look for a gradient that is not finite.")
        if self.divergences:
            advice = "raise target_accept towards 0.99, or non-centre the model"
            found.append(f"{self.divergences} draws diverged: {advice}.")
        if r_hat.max() > 1.01:
            advice = "raise warmup and draws, or look for parameters that the data cannot separate"
            found.append(f"R-hat is {r_hat.max():.3f} for {r_hat.idxmax()}, above 1.01: {advice}.")
        if ess.min() < enough:
            found.append(f"ESS is {ess.min():.0f} for {ess.idxmin()}, below {enough}: raise draws.")
        return found

    def verdict(self) -> str:
        if found := self.problems():
            return "\n  ".join(["The chains have not converged.", *found])
        ess, r_hat = self._mixing["ess"].min(), self._mixing["r_hat"].max()
        return f"No divergences, largest R-hat {r_hat:.3f}, smallest ESS {ess:.0f}."

    def warn(self) -> None:
        if self.problems():
            warnings.warn(self.verdict(), ConvergenceWarning, stacklevel=3)

    def __repr__(self) -> str:
        chains, draws = self.diverging.shape
        table = self._mixing.round({"mean": 3, "sd": 3, "ess": 0, "r_hat": 3})
        return (
            f"{chains} chains of {draws} draws. {self.verdict()}\n\n{table.to_string(max_rows=16)}"
        )
