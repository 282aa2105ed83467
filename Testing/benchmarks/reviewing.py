"""Cases through the panel on slicer-core, drawn in software."""

import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from ChallengeEvalLib.demo import make_demo
from support.cases import save

from .workloads import organs


def _seconds_to_show(app, keys):
    start = time.perf_counter()
    app.press(keys)
    app.wait_for_surfaces()
    app.views.picture()
    return time.perf_counter() - start


def _probe(app):
    """The time of the fifth case, opened again wherever the review has got to; and the memory in use.

    A shared machine's speed drifts, so the time is relative to reading and measuring that same case.
    """
    import psutil

    session, ratios = app.panel.review_tab.session, []
    for _ in range(20):
        app.click_row("worklistTable", 3)
        seconds, start = _seconds_to_show(app, "n"), time.perf_counter()
        for _ in range(3):
            session.open(session.position)
        ratios.append(seconds / (time.perf_counter() - start))
    return statistics.median(ratios), psutil.Process().memory_info().rss


def _save_ct(folder):
    """Seven cases of the synthetic organs, in a noisy body that packs as badly as a real scan."""
    pair = organs()
    rows, columns = np.ogrid[:512, :512]
    is_body = ((rows - 256) / 230) ** 2 + ((columns - 256) / 250) ** 2 < 1
    image = np.random.default_rng(0).normal(0, 12, pair.reference.shape).astype(np.int16)
    image += np.where(is_body, -60, -1000).astype(np.int16)
    image[pair.reference > 0] += 120
    for name, voxels in (("images", image), ("reference", pair.reference), ("predictions", pair.prediction)):
        first = save(folder / name / "c0.nii.gz", voxels, spacing=pair.spacing_mm[::-1])
        for number in range(1, 7):
            first.with_name(f"c{number}.nii.gz").hardlink_to(first)


def ct():
    from support.application import Application

    slices, surfaces = [], []
    with tempfile.TemporaryDirectory() as folder:
        _save_ct(Path(folder))
        app = Application()
        app.drop(folder)
        app.wait_for_surfaces()
        for _ in range(6):
            start = time.perf_counter()
            app.ui.nextButton.click()
            app.views.picture()
            slices.append(time.perf_counter() - start)
            app.wait_for_surfaces()
            app.views.picture()
            surfaces.append(time.perf_counter() - start)
        app.close()
    for what, seconds in (("slices and table", slices), ("all surfaces", surfaces)):
        print(f"30 organs: {what} in {statistics.median(seconds):.2f} s, at worst {max(seconds):.2f} s.")


def review():
    from support.application import Application

    for name in ("spine", "prostate"):
        with tempfile.TemporaryDirectory() as folder:
            make_demo(name, Path(folder), cases=11)
            app = Application()
            app.open_tab("review")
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
