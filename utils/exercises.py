"""Feedback on exercises. Hints, messages and expected answers are data, in data/checks."""

import inspect
import json
import re
import textwrap
import tomllib
from collections import Counter
from contextlib import suppress
from typing import Any

import numpy as np

from .answers import Blank, Reading, difference, read, read_model
from .datasets import DATA

CHECKS = DATA / "checks"
SCAFFOLD = re.compile(r"^([^#\n]*(=|return))? *\.\.\. *(#.*)?$", re.MULTILINE)
verdicts: dict[str, str] = {}
hints_given: Counter[str] = Counter()


def exercises_of(notebook: str) -> dict[str, dict]:
    files = {path.stem: path for path in CHECKS.glob("*.toml")}
    if notebook not in files:
        raise ValueError(f"No notebook has the number or letter {notebook!r}: try {sorted(files)}.")
    return tomllib.loads(files[notebook].read_text("utf-8"))


def look_up(exercise: str) -> dict:
    if exercise not in (known := exercises_of(str(exercise).partition(".")[0])):
        raise ValueError(f"There is no checked exercise {exercise!r}. Choose from {list(known)}.")
    return known[exercise]


def reading(exercise: str, answer: Any, /, *args: Any, **data: Any) -> Reading:
    """Read an answer as its exercise asks: a model, a function's result, draws or plain values."""
    kind = look_up(exercise).get("kind")
    if answer is ...:
        raise Blank
    if (kind == "model" or args or data) and not inspect.isroutine(answer):
        raise TypeError(f"I expected a function, not {type(answer).__name__}")
    if kind == "model":
        return read_model(answer, data)
    result = read(answer(*args, **data) if inspect.isroutine(answer) else answer)
    if kind == "draws" and isinstance(part := result["the answer"], dict):
        if np.size(part["values"]) < 100:
            raise ValueError(f"I expected many draws, and got {np.size(part['values'])}")
        return read([np.mean(part["values"]), np.std(part["values"])])
    return result


def unfinished(answer: Any) -> bool:
    with suppress(TypeError, OSError):  # only functions have source code
        return bool(SCAFFOLD.search(inspect.getsource(answer)))
    return False


def judge(exercise: str, answer: Any, /, *args: Any, **data: Any) -> tuple[str, str]:
    """The verdict, which is "right", "not yet" or "not attempted", and what to say with it."""
    spec = look_up(exercise)
    recorded = json.loads((CHECKS / f"{exercise.partition('.')[0]}.json").read_text())[exercise]
    try:
        given = reading(exercise, answer, *args, **data)
    except Exception as error:
        if isinstance(error, Blank) or "ellipsis" in str(error).lower() or unfinished(answer):
            return "not attempted", "Replace each ... above, run that cell, then run this one."
        if type(error).__name__.startswith(("Tracer", "Concretization")):
            return (
                "not yet",
                "Inside a model, use jnp in place of np, and jnp.where in place of if.",
            )
        return "not yet", f"Trying your answer raised {type(error).__name__}: {error}"
    if not (fault := difference(given, recorded["right"], spec.get("tolerance"))):
        return "right", spec.get("praise", "")
    if unfinished(answer):
        return "not attempted", "Replace each ... above, run that cell, then run this one."
    for mistake, wrong in zip(spec.get("mistakes", []), recorded["mistakes"], strict=True):
        if not difference(given, wrong, spec.get("tolerance")):
            return "not yet", mistake["message"]
    return "not yet", f'{fault} For a hint, run utils.hint("{exercise}").'


def say(text: str) -> None:
    print(textwrap.fill(text, 88, subsequent_indent="  ", break_on_hyphens=False))


def check(exercise: str, answer: Any, /, *args: Any, **data: Any) -> None:
    """Say whether an answer is right. A function or a model is tried on the other arguments."""
    verdicts[exercise], message = judge(exercise, answer, *args, **data)
    say(f"Exercise {exercise}: {verdicts[exercise]}. {message}")


def hint(exercise: str) -> None:
    """Show the hints so far, and one more each time."""
    hints = look_up(exercise)["hints"]
    hints_given[exercise] += 1
    for number, text in enumerate(hints[: hints_given[exercise]], 1):
        say(f"Hint {number} of {len(hints)}: {text}")
    if hints_given[exercise] < len(hints):
        say("Run this again for the next hint.")


def solved(*exercises: str) -> bool:
    """Whether these exercises have passed their checks. If not, says which to go back to."""
    if waiting := [exercise for exercise in exercises if verdicts.get(exercise) != "right"]:
        say(
            f"This cell uses your answer to {' and '.join(waiting)}. Pass the check, then rerun it."
        )
    return not waiting


def score(notebook: str | int) -> None:
    """Say which of a notebook's checks have passed since the kernel started."""
    known = exercises_of(str(notebook))
    left = [exercise for exercise in known if verdicts.get(exercise) != "right"]
    still = f" Still open: {', '.join(left)}." if left else ""
    say(f"Score: {len(known) - len(left)} of {len(known)} right.{still}")
