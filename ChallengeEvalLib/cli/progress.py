"""Shows how far an evaluation has come, to a person or to the Slicer panel."""

import contextlib
import importlib.util
import json
import os
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..batch.jobs import CaseOutcome
from .printing import say
from .status import COULD_NOT_RUN

_WATCH_INTERVAL_SECONDS = 0.1


@dataclass(kw_only=True)
class ProgressDisplay:
    bar: Any | None  # tqdm's; without one, progress is printed as lines
    is_watched: bool  # then each case is printed as a line of JSON instead
    reused_pairs: int = 0

    def case_finished(self, done: int, total: int, outcome: CaseOutcome) -> None:
        """Shows that `done` of `total` cases are finished, the last with this outcome."""
        self.reused_pairs += outcome.reused
        if self.is_watched:
            dice = {pair.team: pair.listed_dice for pair in outcome.pairs}
            say(json.dumps({"done": done, "total": total, "case": outcome.record.case, "dice": dice}))
        elif self.bar is None:
            say(f"progress {done}/{total}")
        else:
            self.bar.total = total
            self.bar.update(done - self.bar.n)


@contextlib.contextmanager
def showing_progress(watched: Path | None) -> Iterator[ProgressDisplay]:
    """Shows a bar, if on a terminal. With `watched`, another program stops this one by removing that file."""
    if watched:
        watcher = threading.Thread(target=_exit_once_removed, args=(watched,), daemon=True)
        watcher.start()
    with _bar() as bar:
        yield ProgressDisplay(bar=bar, is_watched=watched is not None)


def _bar() -> contextlib.AbstractContextManager[Any | None]:
    if importlib.util.find_spec("tqdm") is None:  # Slicer has no tqdm
        return contextlib.nullcontext()
    from tqdm import tqdm

    return tqdm(unit="case", disable=None, leave=False)


def _exit_once_removed(watched: Path) -> None:
    while watched.exists():
        time.sleep(_WATCH_INTERVAL_SECONDS)
    os._exit(COULD_NOT_RUN)  # sys.exit would end only this thread
