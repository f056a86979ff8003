# Setup: run this first. It finds the course's shared code, the package `utils`.
import sys
from pathlib import Path

for folder in [Path.cwd(), *Path.cwd().parents, *map(Path, sys.path)]:
    if (folder / "utils/data/premier_league.csv").exists():
        sys.path.insert(0, str(folder))
        break
import utils  # noqa: E402

utils.setup()
