"""The teams in their colours: the plot's legend, where a tick adds a team's outlines to the open case."""

import qt

from ChallengeEvalLib.base.findings import Code
from ChallengeEvalLib.results.record import Results
from ChallengeEvalLib.review.opening import OpenCase, open_result
from ChallengeEvalLib.scene.viewer import Viewer

from . import desktop
from .audit_lists import team_colours
from .context import PanelContext
from .tables import swatch

_TEAMS_IN_A_LINE = 5


class TeamList:
    def __init__(self, context: PanelContext, viewer: Viewer) -> None:
        self._context = context
        self._viewer = viewer
        self._list = context.ui.teamList
        self._results: Results | None = None
        self._case = ""
        context.on(self._list, "itemChanged(QListWidgetItem*)", self.show_ticked)

    def fill(self, results: Results, open_team: str, case: str) -> None:
        """Lists the teams, with none ticked."""
        self._results = results
        self._case = case
        was_blocked = self._list.blockSignals(True)
        self._list.clear()
        for team, colour in team_colours(results).items():
            item = qt.QListWidgetItem(swatch(colour), team)
            if team != open_team:  # whose outlines are always there
                item.setCheckState(qt.Qt.Unchecked)
            self._list.addItem(item)
        self._list.blockSignals(was_blocked)
        lines = 1 if len(results.teams) <= _TEAMS_IN_A_LINE else 2
        lines_px = lines * self._list.sizeHintForRow(0)
        frame_px = 2 * self._list.frameWidth
        self._list.setFixedHeight(lines_px + frame_px + 1)

    def show_ticked(self) -> None:
        """Draws the outlines of the ticked teams, and removes those of the others."""
        assert self._results
        colours = team_colours(self._results)
        for row, (team, colour) in enumerate(colours.items()):
            if self._list.item(row).checkState() != qt.Qt.Checked:
                self._viewer.hide_other(team)
            elif team not in self._viewer.other_teams:
                with desktop.busy():
                    other = open_result(self._results, team, self._case, with_images=False)
                    self._viewer.show_other(other, colour)
                self._report_problems(other)

    def _report_problems(self, other: OpenCase) -> None:
        problems = []
        for finding in other.findings:
            if finding.severity == "error" or finding.code == Code.FILE_CHANGED.key:
                problems.append(finding.message)
        if problems:
            self._context.alert(f"{other.inputs.team}: {' '.join(problems)}")
