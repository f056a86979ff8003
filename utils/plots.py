"""The course's look, and the few figures that every lesson draws."""

import os
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from .posterior import ConvergenceWarning, Posterior

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
BLUE, RED, GREEN, ORANGE, PURPLE, SKY = "#0072B2 #D55E00 #009E73 #E69F00 #CC79A7 #56B4E9".split()
GREY = "#6B6B6B"
STYLE: Any = {
    "figure.figsize": (7.5, 3.8),
    "figure.dpi": 100,
    "figure.facecolor": "white",
    "figure.constrained_layout.use": True,
    "font.size": 11.5,
    "axes.prop_cycle": plt.cycler(color=[BLUE, RED, GREEN, ORANGE, PURPLE, SKY]),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 12.5,
    "axes.titleweight": "bold",
    "legend.frameon": False,
    "lines.linewidth": 2.2,
}


def setup() -> None:
    """Prepare a notebook: the figure style, short arrays, and sampler warnings as plain output."""
    os.environ.setdefault("JAX_PLATFORMS", "cpu")  # models this small are slower on a GPU
    plt.switch_backend(plt.get_backend())  # first, since starting a backend resets some styles
    plt.rcParams.update(STYLE)
    np.set_printoptions(precision=4, suppress=True)
    usual = warnings.showwarning

    def show(message: Any, category: type[Warning], *rest: Any, **more: Any) -> None:
        print(message) if category is ConvergenceWarning else usual(
            message, category, *rest, **more
        )

    warnings.showwarning = show
    warnings.simplefilter("always", ConvergenceWarning)


def decorate(title: str, xlabel: str = "", ylabel: str = "", ax: Axes | None = None) -> None:
    """Add a title, axis labels and a legend if anything has a label. A `$` stays a `$`."""
    ax = ax or plt.gca()
    texts = [ax.set_title(title), ax.set_xlabel(xlabel), ax.set_ylabel(ylabel)]
    if ax.get_legend_handles_labels()[0]:
        texts += ax.legend().get_texts()
    for text in texts:
        text.set_parse_math(False)


def plot_intervals(draws: pd.DataFrame, ax: Axes | None = None, color: str = BLUE) -> None:
    """Each column's median with its 50% and 90% intervals, the largest at the top."""
    ax = ax or plt.subplots(figsize=(7.5, 1.2 + 0.25 * draws.shape[1]))[1]
    table = draws.quantile([0.05, 0.25, 0.5, 0.75, 0.95]).T.sort_values(0.5)
    rows = np.arange(len(table))
    ax.hlines(rows, table[0.05], table[0.95], color, linewidth=1.3, label="90% interval")
    ax.hlines(rows, table[0.25], table[0.75], color, linewidth=4.5, label="50% interval")
    ax.plot(table[0.5], rows, "o", color=color, markerfacecolor="white")
    ax.set_yticks(rows, table.index, parse_math=False)
    ax.set_ylim(-0.7, len(table) - 0.3)


def plot_chances(table: pd.DataFrame, ax: Axes | None = None) -> None:
    """A table of probabilities as shaded percentages. Cells under 0.5% are left empty."""
    import seaborn as sns

    ax = (
        ax
        or plt.subplots(
            figsize=(max(6, 2 + 0.37 * table.shape[1]), max(4.5, 1 + 0.29 * len(table)))
        )[1]
    )
    unit, size = ("%", 11) if table.shape[1] < 12 else ("", 10)
    text = table.map(lambda chance: f"{100 * chance:.0f}{unit}" if chance >= 0.005 else "")
    bar = {"format": PercentFormatter(1, decimals=0), "label": "Chance"}
    hidden = {"xticklabels": False, "yticklabels": False}
    sns.heatmap(
        table,
        cmap="Blues",
        vmin=0,
        annot=text,
        fmt="",
        annot_kws={"size": size},
        cbar_kws=bar,
        ax=ax,
        **hidden,
    )
    ax.set_xticks(np.arange(table.shape[1]) + 0.5, table.columns, parse_math=False)
    ax.set_yticks(np.arange(table.shape[0]) + 0.5, table.index, parse_math=False)
    ax.xaxis.label.set_parse_math(False)
    ax.yaxis.label.set_parse_math(False)


def plot_trace(posterior: Posterior, name: str, ax: Axes | None = None) -> None:
    """The path of each chain for a parameter that is one number."""
    for number, chain in enumerate(posterior.samples[name], 1):
        (ax or plt.gca()).plot(chain, linewidth=0.7, alpha=0.8, label=f"Chain {number}")


def slider(draw: Callable[..., None], **ranges: tuple[float, float, float] | list) -> None:
    """Redraw as controls move: a slider for a (low, high, step), and a menu for a list."""
    import ipywidgets
    from IPython.display import display

    panel = ipywidgets.interactive(draw, **ranges)
    for control in panel.children[:-1]:
        control.description = control.description.replace("_", " ").capitalize()
        control.style.description_width = "9em"
        control.layout.width = "30em"
        control.continuous_update = False
    display(panel)
