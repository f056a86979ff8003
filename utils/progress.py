"""Progress bars."""

import os
from typing import Any

from tqdm.auto import tqdm


def progress(steps: Any, description: str) -> Any:
    """A bar that appears after a second of work, and leaves nothing behind."""
    hidden = bool(os.environ.get("TQDM_DISABLE"))  # which tqdm's notebook bar does not read itself
    return tqdm(steps, description, delay=1, leave=False, disable=hidden)
