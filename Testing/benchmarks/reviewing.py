"""Fifty cases through the panel, drawn in software."""

import statistics
import tempfile
import time
from pathlib import Path

from ChallengeEvalLib.demo import make_demo


def review():
    import psutil

    from support.application import Application

    for name in ("spine", "prostate"):
        with tempfile.TemporaryDirectory() as folder:
            make_demo(name, Path(folder), cases=11)
            app = Application()
            app.drop(Path(folder, name, "results"))
            seconds, megabytes = [0.0], [0.0]
            for _ in range(51):
                start = time.perf_counter()
                app.press("1n")
                app.views.picture()
                seconds.append(time.perf_counter() - start)
                megabytes.append(psutil.Process().memory_info().rss / 2**20)
            app.close()
        early, late = (statistics.median(seconds[case - 3 : case + 2]) for case in (5, 50))
        print(
            f"A {name} case opens in {statistics.median(seconds):.2f} s, at worst {max(seconds):.2f} s. "
            f"Case 50 takes {late / early:.2f} x the time "
            f"and {megabytes[49] / megabytes[4]:.2f} x the memory of case 5."
        )
