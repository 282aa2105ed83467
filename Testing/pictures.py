"""Makes the manual's pictures from the demo: PATH_TO_SLICER. It also needs Chromium and its driver."""

import sys
import tempfile
from pathlib import Path

from PIL import Image

from ChallengeEvalLib.demo import make_demo
from desktop.launching import ROOT, Slicer
from support.browser import started

FOLDER = ROOT / "docs" / "pictures"


def main(executable, work):
    for name in ("spine", "prostate"):
        make_demo(name, work / "challenge-eval-demo")
    status, output = Slicer(executable, work).run_steps("desktop.posing", "pose")
    if status:
        sys.exit(output)
    with started("chromium", work) as browser:
        browser.open(work / "challenge-eval-demo/spine/results/report.html", width=1240, height=1000)
        browser.screenshot(work / "report.png")
    for name in ("review", "audit", "report"):
        Image.open(work / f"{name}.png").convert("RGB").save(FOLDER / f"{name}.webp", quality=88, method=6)
    screenshot = ROOT / "Resources/ExtensionsIndex/screenshot.jpg"
    Image.open(work / "review.png").convert("RGB").save(screenshot, quality=85, optimize=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("Usage: python tasks.py pictures PATH_TO_SLICER")
    with tempfile.TemporaryDirectory() as temporary:
        main(sys.argv[1], Path(temporary))
