"""Fifty cases through the panel, drawn in software."""

import statistics
import tempfile
import time
from pathlib import Path

from ChallengeEvalLib.demo import make_demo


def _seconds_to_show(app, keys):
    start = time.perf_counter()
    app.press(keys)
    app.views.picture()
    return time.perf_counter() - start


def _probe(app):
    """The time of the fifth case, opened again wherever the review has got to; and the memory in use.

    A shared machine's speed drifts, so the time is relative to reading and measuring that same case.
    """
    import psutil

    sitting, ratios = app.panel.review_tab.sitting, []
    for _ in range(20):
        app.click_row("worklistTable", 3)
        seconds, start = _seconds_to_show(app, "n"), time.perf_counter()
        for _ in range(3):
            sitting.open(sitting.position)
        ratios.append(seconds / (time.perf_counter() - start))
    return statistics.median(ratios), psutil.Process().memory_info().rss


def review():
    from support.application import Application

    for name in ("spine", "prostate"):
        with tempfile.TemporaryDirectory() as folder:
            make_demo(name, Path(folder), cases=11)
            app = Application()
            app.drop(Path(folder, name, "results"))
            seconds = [_seconds_to_show(app, "1n") for _ in range(4)]
            early = _probe(app)
            seconds += [_seconds_to_show(app, "1n") for _ in range(45)]
            late = _probe(app)
            app.close()
        print(
            f"A {name} case opens in {statistics.median(seconds):.2f} s, at worst {max(seconds):.2f} s. "
            f"After 50: {late[0] / early[0]:.2f} x the time and {late[1] / early[1]:.2f} x the memory."
        )
