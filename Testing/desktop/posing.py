"""The screenshots in the manual."""

import qt
import slicer


def pose(user):
    demo = user.work / "challenge-eval-demo"
    user.resize(1500, 860)
    slicer.util.selectModule("ChallengeEval")
    user.panel.review(demo / "spine/results", stand_in_name="demo")
    user.press("1n2n1n2n4n1n2n1n3w")
    user.wait_for_case()
    user.picture("review")
    user.panel.audit(demo / "prostate/results")
    user.ui.resultsPath.currentPath = "prostate/results"
    user.ui.teamList.item(0).setCheckState(qt.Qt.Checked)
    user.wait_for_case()
    user.picture("audit")
