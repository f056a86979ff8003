"""Measure utils beside its peers: python -m tools.benchmark [speed] [scale] [accuracy]

Run it on an idle Linux or macOS machine. The peers are installed under build/, apart from yours.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path
from statistics import median
from typing import Any

import pandas as pd

import utils
from tools.build_notebooks import ROOT

# bpl-next comes without its dependencies, so that it runs on the same JAX and numpyro as we do.
PEERS = {"bpl": ["--no-deps", "bpl-next==0.5.2"], "penaltyblog": ["penaltyblog==1.13.1"]}
UNITS = {"seconds": "{:.3g} s", "ess_per_second": "{:,.1f} ESS/s"}


def run(job: str, who: str, *extra: str, cache: str | None = None) -> dict[str, Any]:
    """Measure in a new process. It keeps compiled code in `cache`, or nowhere."""
    paths = [ROOT]
    if (peer := who.split()[0]) in PEERS:
        paths.append(ROOT / "build" / f"{peer}-{sys.implementation.cache_tag}")
        if not paths[1].exists():
            install = ["-m", "pip", "install", "-q", "--target", str(paths[1]), *PEERS[peer]]
            subprocess.run([sys.executable, *install], check=True)
    env = {"PYTHONPATH": os.pathsep.join(map(str, paths)), "TQDM_DISABLE": "1"}
    env |= {
        "JAX_ENABLE_COMPILATION_CACHE": str(bool(cache)),
        "JAX_COMPILATION_CACHE_DIR": cache or "",
    }
    env |= {"JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0"}
    command = [sys.executable, "-m", "tools.benchmark_jobs", job, who, *extra]
    output = subprocess.check_output(command, env=os.environ | env, text=True)
    return json.loads(output.splitlines()[-1])


def row(work: str, unit: str, target: str, runs: list[tuple[dict, dict]]) -> None:
    ours, theirs = (median(run[unit] for run in side) for side in zip(*runs, strict=True))
    ratio = theirs / ours if unit == "seconds" else ours / theirs
    figures = " | ".join(UNITS[unit].format(value) for value in (theirs, ours))
    memory = max(run["gb"] for run, _ in runs)
    print(f"| {work} | {figures} | {ratio:.1f}x | {target} | {memory:.2f} GB |", flush=True)


def both(job: str) -> list[tuple[dict, dict]]:
    return [(run(job, "ours"), run(job, "bpl"))]


def speed(_: argparse.Namespace) -> None:
    print("| Work | bpl-next | Ours | Ratio | Target | Our memory |\n|---|---|---|---|---|---|")
    runs = []
    for _repeat in range(3):  # taking turns, so that a busy moment falls on both
        with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as theirs:
            turns = [
                ("ours", ours),
                ("bpl", None),
                ("ours", ours),
                ("bpl", theirs),
                ("bpl", theirs),
            ]
            runs.append([run("first", who, cache=cache) for who, cache in turns])
    row("First fit, nothing cached", "seconds", "2x", [(r[0], r[1]) for r in runs])
    row("After a restart", "seconds", "5x", [(r[2], r[1]) for r in runs])
    row(
        "After a restart, with JAX's cache turned on for bpl-next",
        "seconds",
        "",
        [(r[2], r[4]) for r in runs],
    )
    loaded = [[one | {"seconds": one["seconds"] + one["importing"]} for one in r] for r in runs]
    row("First fit, counting the import of JAX", "seconds", "", [(r[0], r[1]) for r in loaded])
    row("Refit on another season", "ess_per_second", "20x", both("refit"))
    row("Refit on five seasons", "ess_per_second", "10x", both("five"))
    row("Outcomes of 380 fixtures", "seconds", "100x", both("outcomes"))
    row("Internationals, with compiling", "ess_per_second", "10x", both("internationals"))


def scale(_: argparse.Namespace) -> None:
    print("| Work | Time, with compiling | Least attack ESS/s | Memory |\n|---|---|---|---|")
    for job in ["ten seasons", "200 teams", "200 teams in full"]:
        print(
            "| {} | {seconds:.1f} s | {ess_per_second:.0f} | {gb:.2f} GB |".format(
                job, **run(job, "ours")
            )
        )
    print(
        "\nPeak memory: {after_30:.3f} GB after 30 refits, {gb:.3f} GB after 300.".format(
            **run("creep", "ours")
        )
    )


def accuracy(options: argparse.Namespace) -> None:
    ours = run("accuracy", "ours", options.file)
    print(
        "Ours: {fits} fits, {unconverged} not converged, {seconds:.0f} s, {gb:.2f} GB.\n".format(
            **ours
        )
    )
    others = ["base rates", *(f"penaltyblog {days}" for days in (270, 365, 540))]  # its half-lives
    scores = {"ours": pd.Series(ours["rps"], dtype=float)}
    scores |= {who: pd.Series(run("accuracy", who, options.file)["rps"]) for who in others}
    if options.odds:
        tables = [utils.read_matches(path) for path in options.odds]
        odds = pd.concat(tables).query("date >= '2017-08-01'")
        closing = utils.rps(utils.from_odds(odds))
        print(f"Closing odds: RPS {closing.mean():.4f} on {closing.count()} matches.\n")
    print("| Forecaster | RPS | Ours minus theirs (90% interval) |\n|---|---|---|")
    for who, rps in scores.items():
        gap = "{mean:+.4f} ({low:+.4f} to {high:+.4f})".format(
            **utils.paired_difference(scores["ours"], rps)
        )
        print(f"| {who} | {rps.mean():.5f} | {gap if who != 'ours' else ''} |")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, scale, accuracy)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="any of speed, scale and accuracy; all by default")
    parser.add_argument("--file", default="", help="backtest this results file instead")
    parser.add_argument("--odds", nargs="+", type=Path, help="football-data.co.uk's season files")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"unknown parts: {sorted(unknown)}")
    print(f"Python {platform.python_version()}, JAX {version('jax')}, {os.cpu_count()} cores")
    for name in options.parts or parts:
        print()
        parts[name](options)
