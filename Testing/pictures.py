"""Makes the manual's pictures from the demo. It needs OpenGL and chromium."""

import subprocess
import tempfile
from pathlib import Path

from PIL import Image, ImageQt

from ChallengeEvalLib.demo import make_demo
from support.application import Application
from support.browser import chromium
from support.data import ROOT

FOLDER = ROOT / "docs" / "pictures"


def save(picture, name):
    picture.convert("RGB").save(FOLDER / f"{name}.webp", quality=88, method=6)


def save_window(app, name):
    app.settle()
    panel, views = ImageQt.fromqpixmap(app.window.grab()), app.views.picture()
    panel = panel.resize((panel.width * views.height // panel.height, views.height), Image.LANCZOS)
    both = Image.new("RGB", (panel.width + views.width, views.height))
    both.paste(panel)
    both.paste(views, (panel.width, 0))
    save(both, name)


def main(folder):
    for name in ("spine", "prostate"):
        make_demo(name, folder)
    app = Application()
    app.window.resize(470, 830)
    app.drop(folder / "spine/results")
    app.press("1n2n1n2n4n1n2n1n3w")
    save_window(app, "review")
    app.open_tab("audit")
    app.fill(results=folder / "prostate/results")
    app.click("openResultsButton")
    app.click_row("outlierTable", 0)
    app.click_row("regionTable", 0)
    app.ui.otherTeamsList.item(0).setCheckState(app.qt.Qt.Checked)
    app.fill(results="challenge-eval-demo/prostate/results")
    app.views.lay_out(type(app.viewer.layout)(1).description)  # without the plot, which only Slicer can draw
    save_window(app, "audit")
    app.close()
    shot = folder / "report.png"
    options = "--hide-scrollbars", "--window-size=1240,1750", f"--screenshot={shot}"
    subprocess.run(
        chromium(folder, *options, (folder / "spine/results/report.html").as_uri()),
        check=True,
        capture_output=True,
    )
    save(Image.open(shot), "report")


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
