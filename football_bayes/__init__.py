"""Getting the course to run: what the setup cell calls, the command and the pre-flight check."""

import importlib.util
import re
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path
from types import ModuleType

PACKAGE = Path(__file__).resolve().parent
ROOT = PACKAGE.parent  # a checkout, or wherever the wheel went: utils is always beside us
CHECKOUT = not (PACKAGE / "notebooks").exists()  # only the wheel has notebooks in the package
COURSE = ROOT if CHECKOUT else PACKAGE


def requirements() -> dict[str, str]:
    """Each package that the course needs, by name, with its line in requirements.txt."""
    if CHECKOUT:
        lines = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    else:
        lines = metadata.requires("football-bayes") or []
    names = [re.match(r"[\w.-]+", line) for line in lines if "extra ==" not in line]
    return {name[0]: name.string for name in names if name}


def installed(name: str) -> str | None:
    """A package's version, if it is installed."""
    return next((found.version for found in metadata.distributions(name=name)), None)


def install_missing() -> None:
    """Add what Colab lacks, holding the rest where it is: an upgrade would need a restart."""
    wanted = {name: line for name, line in requirements().items() if name != "jupyterlab"}
    if not (missing := [name for name in wanted if not installed(name)]):
        return
    print(f"Installing {', '.join(missing)}.")
    pins = [f"{name}=={installed(name)}" for name in [*wanted, "jax", "jaxlib"] if installed(name)]
    with tempfile.TemporaryDirectory() as scratch:
        constraints = Path(scratch, "constraints.txt")
        constraints.write_text("\n".join(pins))
        pip = [sys.executable, "-m", "pip", "install", "--constraint", str(constraints)]
        result = subprocess.run([*pip, *map(wanted.__getitem__, missing)], capture_output=True)
    if result.returncode:
        raise ImportError(f"pip failed:\n{result.stderr.decode(errors='replace')}")
    importlib.invalidate_caches()


def load_utils() -> ModuleType:
    """Import the course's `utils`, even if another module of that name would come first."""
    source = ROOT / "utils" / "__init__.py"
    if not source.exists() or b"load_premier_league" not in source.read_bytes():
        raise ImportError(
            f"The course's files in {source.parent} are missing, or were overwritten by an "
            "unrelated package named utils. Run `pip uninstall utils football-bayes` and install "
            "the course again, best of all in a virtual environment of its own."
        )
    loaded = getattr(sys.modules.get("utils"), "__file__", None)
    if loaded and Path(loaded).resolve() == source.resolve():
        return sys.modules["utils"]
    if "google.colab" in sys.modules:
        install_missing()
    for name in [name for name in sys.modules if name.partition(".")[0] == "utils"]:
        del sys.modules[name]
    spec = importlib.util.spec_from_file_location("utils", source)
    assert spec and spec.loader
    sys.modules["utils"] = module = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:  # even an interrupt: the next try must not find half a module
        del sys.modules["utils"]
        raise
    return module
