"""Run a solution as plain Python, trying each named mistake, variant and end of a slider."""

import io
import linecache
import re
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from itertools import count, product
from pathlib import Path
from typing import Any
from unittest.mock import patch

import matplotlib.pyplot as plt
import nbformat

import utils
from utils import exercises

CHECK = re.compile(r'utils\.check\(\s*"([^"]+)"')
cell_numbers = count()


def run_cell(source: str, namespace: dict[str, Any]) -> None:
    name = f"<cell {next(cell_numbers)}>"  # registered, so that tracebacks can show the source
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    with redirect_stdout(io.StringIO()), patch("matplotlib.pyplot.show"):
        exec(compile(source, name, "exec"), namespace)
    plt.close("all")


def try_the_ends(draw: Callable[..., None], **ranges: Any) -> None:
    ends = [r[:2] if isinstance(r, tuple) else (r[0], r[-1]) for r in ranges.values()]
    for corner in product(*ends):
        draw(**dict(zip(ranges, corner, strict=True)))
        plt.close("all")


def edited(source: str, edit: list[str]) -> str:
    """Apply [old, new, old, new, ...] to an answer cell, and drop what it prints."""
    for old, new in zip(edit[::2], edit[1::2], strict=True):
        if old not in source:
            raise ValueError(f"An edit looks for {old!r}, which is not in this answer:\n{source}")
        source = source.replace(old, new)
    return re.sub(r"^print\(.*\)$", "", source, flags=re.MULTILINE)


def rehearse(path: Path, examine: Callable[..., Any]) -> Iterator[tuple[str, Any, list, list]]:
    """For each exercise, what `examine` makes of the answer, of its mistakes and of its variants.

    `examine` stands in for `utils.check`. The answer is the code cell before the check.
    """

    def attempt(answer: str, check: str, namespace: dict[str, Any]) -> Any:
        seen = []
        with patch("utils.check", lambda *args, **data: seen.append(examine(*args, **data))):
            run_cell(answer, namespace)
            run_cell(check, namespace)
        return seen[0]

    plt.switch_backend("agg")
    cells = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    namespace: dict[str, Any] = {"__name__": "__main__"}
    with patch.multiple(utils, slider=try_the_ends, solved=lambda *_: True):
        for source, following in zip(cells, [*cells[1:], ""], strict=True):
            if found := CHECK.search(following):
                spec = exercises.look_up(found[1])
                wrong = [mistake["edit"] for mistake in spec.get("mistakes", [])]
                mistakes, variants = (
                    [attempt(edited(source, edit), following, dict(namespace)) for edit in edits]
                    for edits in (wrong, spec.get("also_right", []))
                )
                yield found[1], attempt(source, following, namespace), mistakes, variants
            elif not CHECK.search(source):
                run_cell(source, namespace)
