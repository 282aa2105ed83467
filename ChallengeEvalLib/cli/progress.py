"""Shows how far a long command has come."""

import contextlib
import importlib.util
import os
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from .printing import say


@contextlib.contextmanager
def progress_bar(unit: str, watched: Path | None = None) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal. With `watched`, another program can stop this one by removing that file."""
    if watched:
        threading.Thread(target=_end_without, args=(watched,), daemon=True).start()
    if importlib.util.find_spec("tqdm") is None:  # Slicer has no tqdm
        yield lambda done, total: say(f"progress {done}/{total}")
        return
    from tqdm import tqdm

    with tqdm(unit=unit, disable=None, leave=False) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show


def _end_without(watched: Path) -> None:
    while watched.exists():
        time.sleep(0.1)
    os._exit(2)
