"""Who passed which exercise, from saved notebooks: python3 tools/class_report.py FOLDER

It reads the saved output of each check and runs nothing. It needs no installed package.
"""

import argparse
import csv
import io
import json
import re
import sys
from collections import Counter
from itertools import count, groupby
from pathlib import Path

NOTEBOOKS = Path(__file__).resolve().parent.parent / "notebooks"
CHECK = re.compile(r"""utils\.check\(\s*["'](\w+\.\d+)["']""")
VERDICT = re.compile(r"^Exercise (\w+\.\d+): (right|not yet|not attempted)\.", re.MULTILINE)
MARKS = {"right": "+", "not yet": "x", "not attempted": "-", "not run": "."}  # best first
Verdicts = dict[str, str]  # by exercise


def keep_best(verdicts: Verdicts, exercise: str, verdict: str) -> None:
    verdicts[exercise] = min(verdict, verdicts.get(exercise, verdict), key=list(MARKS).index)


def read_verdicts(path: Path) -> Verdicts:
    """What each check in a notebook last printed. Raises ValueError if it is no learner's work."""
    verdicts: Verdicts = {}
    try:
        cells = [c for c in json.loads(path.read_bytes())["cells"] if c["cell_type"] == "code"]
        sources = ["".join(cell["source"]) for cell in cells]
        for cell, source in zip(cells, sources, strict=True):
            outputs = [out for out in cell.get("outputs", []) if out.get("name") == "stdout"]
            printed = dict(VERDICT.findall("".join("".join(out["text"]) for out in outputs)))
            for exercise in CHECK.findall(source):
                keep_best(verdicts, exercise, printed.get(exercise, "not run"))
    except OSError as error:
        raise ValueError(f"it cannot be opened ({error.strerror})") from error
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError("it is damaged, or is not a notebook") from error
    if any("# BEGIN SOLUTION" in source for source in sources):
        raise ValueError("it is one of the course's solutions")
    if not verdicts:
        raise ValueError("it has none of the course's checks")
    return verdicts


def learner_of(relative: Path, names_from: str) -> str:
    """The top folder's name, or else the file's name less the notebook's own."""
    if names_from == "folders" and len(relative.parts) > 1:
        return relative.parts[0]
    titles = [re.escape(path.stem) for path in NOTEBOOKS.glob("*.ipynb")]
    noise = "|".join([*titles, r"^Copy[ _]of[ _]", r"-Copy\d+$", r"lesson[ _-]?\d+"])
    name = re.sub(noise, "", relative.stem, flags=re.IGNORECASE).strip(" _-.")
    return name if re.search(r"\w", re.sub(r"\(\d+\)", "", name)) else str(relative.with_suffix(""))


def read_class(folder: Path, names_from: str = "folders") -> tuple[dict[str, Verdicts], list[str]]:
    """Each learner's best verdicts over all their files, and a line for each file left out."""
    learners: dict[str, Verdicts] = {}
    left_out = []
    for path in sorted(folder.rglob("*.ipynb")):
        relative = path.relative_to(folder)
        hidden = any(part.startswith(".") or part == "__MACOSX" for part in relative.parts)
        if hidden or path.is_dir():  # checkpoints, environments and the like
            continue
        try:
            for exercise, verdict in read_verdicts(path).items():
                keep_best(
                    learners.setdefault(learner_of(relative, names_from), {}), exercise, verdict
                )
        except ValueError as error:
            left_out.append(f"Left out {relative.as_posix()}: {error}.")
    return {name: learners[name] for name in sorted(learners, key=str.casefold)}, left_out


def exercises_in(learners: dict[str, Verdicts]) -> list[str]:
    names = {exercise for verdicts in learners.values() for exercise in verdicts}
    return sorted(names, key=lambda name: (name.split(".")[0], int(name.split(".")[1])))


def tables(learners: dict[str, Verdicts]) -> list[str]:
    """A table for each notebook, with a row for every learner."""
    width, lines = max(map(len, learners)), []
    for _, group in groupby(exercises_in(learners), lambda name: name.split(".")[0]):
        exercises = list(group)
        lines.append(" " * width + "".join(f"{name:>5}" for name in exercises) + "  Right")
        for learner, verdicts in learners.items():
            marks = [MARKS[verdicts.get(name, "not run")] for name in exercises]
            row = "".join(f"{mark:>5}" for mark in marks)
            lines.append(f"{learner:{width}}{row}  {marks.count('+')} of {len(marks)}")
        lines.append("")
    return [*lines, "   ".join(f"{mark} {verdict}" for verdict, mark in MARKS.items())]


def hardest(learners: dict[str, Verdicts]) -> list[str]:
    """The five exercises that most learners tried and did not pass, then that most skipped."""
    tallies = {
        name: Counter(verdicts.get(name) for verdicts in learners.values())
        for name in exercises_in(learners)
    }
    trouble = {name: (n["not yet"], n["not attempted"]) for name, n in tallies.items()}
    worst = sorted(trouble, key=trouble.__getitem__, reverse=True)[:5]
    return [
        f"  {name}: " + ", ".join(f"{tallies[name][verdict]} {verdict}" for verdict in [*MARKS][:3])
        for name in worst
        if any(trouble[name])
    ]


def write_csv(learners: dict[str, Verdicts], wanted: Path) -> Path:
    """Save a row per learner, for Excel, under a numbered name if the wanted one is taken."""
    path, numbers, exercises = wanted, count(2), exercises_in(learners)
    while path.exists():
        path = wanted.with_stem(f"{wanted.stem}-{next(numbers)}")
    with path.open("x", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["Learner", "Right", *(f"Exercise {name}" for name in exercises)])
        for learner, verdicts in learners.items():
            row = [verdicts.get(name, "not run") for name in exercises]
            as_text = re.sub(r"^(?=[-=+@\t\r])", "'", learner)  # or Excel would run it as a formula
            writer.writerow([as_text, row.count("right"), *row])
    return path


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds a folder per learner, or renamed files")
    parser.add_argument("--csv", type=Path, default="class_report.csv", help="default: %(default)s")
    parser.add_argument(
        "--names-from",
        choices=["folders", "files"],
        default="folders",
        help="choose files if the folders are lessons or groups, and not learners",
    )
    options = parser.parse_args(arguments)
    if not options.folder.is_dir():
        sys.exit(f"{options.folder} is not a folder. If it is a zip file, unpack it first.")
    learners, left_out = read_class(options.folder, options.names_from)
    if left_out:
        print(*left_out, "", sep="\n")
    if not learners:
        sys.exit(f"There is no learner's notebook in {options.folder}.")
    print(*tables(learners), "", "Hardest:", *hardest(learners) or ["  none"], "", sep="\n")
    try:
        print(f"Saved {write_csv(learners, options.csv)}")
    except OSError as error:
        sys.exit(f"Could not save {options.csv}: {error.strerror}.")


if __name__ == "__main__":
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every console can show every name
    main()
