# Setup: run this first. It finds the course's shared code, `utils`, and on Colab fetches it.
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

ADDRESS = ""
MARK, FETCHED = "football_bayes/__init__.py", Path.cwd() / ".football-bayes"
copies = [place for place in [Path.cwd(), *Path.cwd().parents] if (place / MARK).exists()]
if "google.colab" in sys.modules and not copies and not find_spec("football_bayes"):
    if ADDRESS and not FETCHED.exists():
        subprocess.run(["git", "clone", "--quiet", "--depth=1", ADDRESS, FETCHED])
    if not any(FETCHED.rglob(MARK)):
        print("Upload the course's zip file or wheel.")
        for upload in sys.modules["google.colab"].files.upload():
            shutil.unpack_archive(upload, FETCHED, "zip")
    copies = sorted(mark.parents[1] for mark in FETCHED.rglob(MARK))
sys.path[:0] = map(str, copies[:1])
if not find_spec("football_bayes"):
    raise ImportError("The course's code is not here. Its README says how to set it up.")
import football_bayes

utils = football_bayes.load_utils()
utils.setup()
