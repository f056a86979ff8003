"""Run solutions, store their outputs and regenerate the learners' copies.

python -m tools.run_solutions [--record] [NAME ...]
"""

import argparse
import json
import os
import tempfile
import time
from base64 import b64decode
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from tools.build_notebooks import ROOT, build, solutions
from tools.rehearse import rehearse
from utils import exercises

METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def record(path: Path) -> None:
    """Store what the solution's answers and named mistakes give, for the checks to compare."""
    readings = {
        exercise: {"right": right, "mistakes": mistakes}
        for exercise, right, mistakes, _ in rehearse(path, exercises.reading)
    }
    short = json.loads(json.dumps(readings), parse_float=lambda text: float(f"{float(text):.7g}"))
    lines = ",\n".join(f'"{exercise}": {json.dumps(data)}' for exercise, data in short.items())
    notebook = next(iter(readings)).partition(".")[0]
    (exercises.CHECKS / f"{notebook}.json").write_text(f"{{\n{lines}\n}}\n")


def client_for(notebook: nbformat.NotebookNode) -> NotebookClient:
    """A client that keeps each slider's first figure as an ordinary output."""
    client = NotebookClient(notebook, kernel_name="python3", record_timing=False, timeout=300)
    client.comm_open_handlers.clear()
    return client


def execute(path: Path) -> None:
    notebook, times = nbformat.read(path, 4), []
    client = client_for(notebook)
    client.on_cell_execute = client.on_notebook_complete = lambda **_: times.append(time.time())
    with tempfile.TemporaryDirectory() as folder:
        client.execute(cwd=folder, env=os.environ | {"PYTHONPATH": str(ROOT)})
    notebook.update(metadata=nbformat.from_dict(METADATA), nbformat_minor=5)
    for number, cell in enumerate(notebook.cells):
        tags = cell.metadata.get("tags")
        cell.update(id=f"cell-{number}", metadata={"tags": tags} if tags else {})
        if cell.cell_type == "code":  # a widget is dead without its kernel, so none is stored
            cell.outputs = [
                out for out in cell.outputs if "widget-view" not in str([*out.get("data", [])])
            ]
        if "readme" in (tags or []):
            figure = b64decode(cell.outputs[-1].data["image/png"])
            (ROOT / "docs" / f"{path.stem}.png").write_bytes(figure)
    nbformat.write(notebook, path)
    slowest = max(end - start for start, end in zip(times, times[1:], strict=False))
    print(f"{path.name}: {times[-1] - times[0]:.0f} s, slowest cell {slowest:.0f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="parts of file names, such as 03")
    parser.add_argument("--record", action="store_true", help="first record what checks expect")
    options = parser.parse_args()
    os.environ["TQDM_DISABLE"] = "1"
    for solution in solutions(options.names):
        if options.record:
            record(solution)
        execute(solution)
        build([solution])
