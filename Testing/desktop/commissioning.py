"""From a protocol file with limits to what passes."""

import qt

REVIEW = 1
_LIMITS = 'extends = "ivdm3seg"\n[limits.all]\ndice = { at_least = 0.85 }\nasd_mm = { at_most = 1 }\n'


def commission(user):
    """On the sample of discs, which has been opened before."""
    ui, protocol = user.ui, user.work / "commissioning.toml"
    protocol.write_text(_LIMITS, encoding="utf-8")
    with user.step("A protocol file's limits show in the table and, once scored, in the worklist"):
        user.open_tab(REVIEW)
        ui.sourcesSection.collapsed = False
        ui.reviewerEdit.setText("Ada")
        user.idle()
        user.expect_file(protocol)
        user.click("protocolFileButton")
        user.drop(user.work / "cache/ChallengeEval/spine", "ChallengeEval")
        user.wait_for_case()
        user.click("scoreButton")
        user.wait_until(lambda: not ui.scoringBox.visible)
        outcomes = [row[3] for row in user.rows("worklistTable")]
        assert set(outcomes) == {"pass", "fail"}, outcomes
        user.click_cell("worklistTable", outcomes.index("fail"))
        user.wait_for_case()
        assert "fails the limits" in ui.headlineLabel.text
        assert user.rows("regionTable")[0][1] == "fail"
        assert ui.regionTable.item(0, 1).background().style() == qt.Qt.SolidPattern
        user.check_in_sight("verdictBox", "worklistTable", "regionTable")
        user.picture("limits")
