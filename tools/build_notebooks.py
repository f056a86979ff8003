"""Generate notebooks/ from solutions/: python -m tools.build_notebooks [NAME ...]"""

import argparse
import hashlib
import json
import re
from copy import deepcopy
from pathlib import Path

import nbformat
from nbformat import NotebookNode

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^( *)# BEGIN SOLUTION: ([^\n]+)\n.*?^ *# END SOLUTION$", re.M | re.S)


def solutions(names: list[str] | None = None) -> list[Path]:
    """The solutions whose names contain any of `names`, or all of them."""
    paths = sorted((ROOT / "solutions").glob("*.ipynb"))
    if unknown := [name for name in names or [] if not any(name in path.name for path in paths)]:
        raise SystemExit(f"No solution has {unknown[0]!r} in its name.")
    return [path for path in paths if any(name in path.name for name in names or [""])]


def scaffold(source: str) -> str:
    """The cell with each solution block replaced by the lines that its first comment gives."""
    result = BLOCK.sub(lambda m: "\n".join(m[1] + line for line in m[2].split(" | ")), source)
    if re.search(r"(BEGIN|END) +SOLUTION", result, re.IGNORECASE):
        raise ValueError(f"This cell has a malformed solution block:\n{source}")
    return result


def fingerprint(notebook: NotebookNode) -> str:
    content = [[cell.source, cell.get("outputs", [])] for cell in notebook.cells]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def for_learners(solution: NotebookNode) -> NotebookNode:
    notebook = deepcopy(solution)
    notebook.cells = [c for c in notebook.cells if "solution" not in c.metadata.get("tags", [])]
    for cell in notebook.cells:
        cell.metadata = {}
        if cell.cell_type == "code":
            cell.update(source=scaffold(cell.source), outputs=[], execution_count=None)
    notebook.metadata.football_bayes = {"fingerprint": fingerprint(notebook)}
    return notebook


def holds_work(path: Path) -> bool:
    """Whether a notebook has been edited or run since it was generated, or cannot be read."""
    try:
        notebook = nbformat.read(path, 4)
        return notebook.metadata.football_bayes.fingerprint != fingerprint(notebook)
    except (ValueError, AttributeError, nbformat.ValidationError):
        return True


def build(paths: list[Path], folder: Path = ROOT / "notebooks") -> None:
    targets = {folder / path.name: for_learners(nbformat.read(path, 4)) for path in paths}
    if used := [str(target) for target in targets if target.exists() and holds_work(target)]:
        raise SystemExit(f"Nothing written. Move the learner's work first: {', '.join(used)}")
    folder.mkdir(exist_ok=True)
    for target, notebook in targets.items():
        nbformat.write(notebook, target)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="parts of file names, such as 03")
    build(solutions(parser.parse_args().names))
