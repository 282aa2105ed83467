"""A challenge's leaderboard and outliers, and the organiser's decisions on them."""

from pathlib import Path
from typing import Literal

import qt

from ChallengeEvalLib.audit import REASONS
from ChallengeEvalLib.evaluation.opening import open_result
from ChallengeEvalLib.findings import Code
from ChallengeEvalLib.palette import OTHER_TEAM_HEXES
from ChallengeEvalLib.pipeline import decide, rank_results, results_folder
from ChallengeEvalLib.report.digest import Digest
from ChallengeEvalLib.report.numbers import headline_column, rank_range
from ChallengeEvalLib.report.outputs import missing_html_packages
from ChallengeEvalLib.results import CaseRecord, PairResult, load_results
from ChallengeEvalLib.scene.layout import Layout
from ChallengeEvalLib.scene.plot import DicePlot

from . import desktop
from .display import Display
from .station import Station, checked_rows, fill_checklist, fill_table


class AuditTab:
    def __init__(self, station: Station, display: Display) -> None:
        self._station, self._ui, self._display = station, station.ui, display
        self.digest: Digest | None = None
        self.plot: DicePlot | None = None
        self._folder = Path()
        self._pairs: list[
            tuple[PairResult, str, tuple[str, ...]]
        ] = []  # with its explanation and fellow teams
        self._case = ""
        self._others: list[str] = []
        ui = self._ui
        ui.auditBox.setVisible(False)
        station.add_browser("results", self.open)
        station.on_click(ui.openResultsButton, self.open)
        station.on_click(ui.excludeButton, lambda: self._decide("exclude"))
        station.on_click(ui.keepButton, lambda: self._decide("keep"))
        station.on_click(ui.reportButton, self._open_report)
        station.on_row(ui.outlierTable, self._show_outlier)
        station.on(ui.otherTeamsList, "itemChanged(QListWidgetItem*)", self._show_others)
        display.before_leaving.append(lambda: ui.decisionBox.setVisible(False))

    def open(self) -> None:
        folder = results_folder(self._station.required_path("results", "a results folder"))
        with desktop.busy():
            digest = Digest.of(load_results(folder))
            self._display.leave()
            self._folder = folder
            desktop.arrange(_layout(digest.results.cases[0]))
            self._list(digest, {})
        self._station.say("Click an outlier to see it." if digest.outliers else "Nothing stands out.")

    def remove_plot(self) -> None:
        if self.plot:
            self.plot.folder.remove()
        self.plot = None

    def _list(self, digest: Digest, earlier_ranks: dict[str, int]) -> None:
        self.digest, protocol = digest, digest.results.protocol
        columns = [headline_column(key, protocol) for key in protocol.ranking.by]
        rows = []
        for one in digest.analysis.standings:
            was = earlier_ranks.get(one.team, one.rank)
            values = (c.text(one.aggregates[c.key]) for c in columns)
            rows.append(
                [
                    f"{one.rank}{f' (was {was})' * (was != one.rank)}",
                    one.team,
                    *values,
                    rank_range(one.rank_interval),
                ]
            )
        fill_table(
            self._ui.leaderboardTable, ["Rank", "Team", *(c.heading for c in columns), "Rank, 95 %"], rows, 5
        )
        self._pairs = [(one.example, one.explanation, one.other_teams) for one in digest.outliers]
        rows = [[one.team or "all", one.case or "several", REASONS[one.reason]] for one in digest.outliers]
        # An excluded case stays in the list, so that the decision can be undone.
        for pair in {pair.case: pair for pair in reversed(digest.results.set_aside)}.values():
            reasons = [decision.reason for decision in digest.results.decisions if decision.case == pair.case]
            self._pairs.append((pair, f"Excluded: {reasons[-1]}", ()))
            rows.append(["all", pair.case, "Excluded"])
        fill_table(self._ui.outlierTable, ["Team", "Case", "Outlier"], rows, 5)
        self._ui.auditBox.setVisible(True)
        self.remove_plot()
        self.plot = DicePlot(self._station.scene, digest.results)
        self.plot.show()

    def _show_outlier(self, row: int) -> None:
        assert self.digest
        ui, results = self._ui, self.digest.results
        pair, explanation, involved = self._pairs[row]
        with desktop.busy():
            self._display.show(
                open_result(results, pair.team, pair.case),
                f"{pair.case} {pair.team}",
                layout=_layout(results.case(pair.case)),
            )
        self._station.viewer.go_to()
        self._case = pair.case
        self._others = sorted(
            (team for team in self.digest.teams if team != pair.team), key=lambda team: team not in involved
        )
        fill_checklist(ui.otherTeamsList, self._others, [False] * len(self._others))
        was_blocked = ui.otherTeamsList.blockSignals(True)
        for index in range(len(self._others)):
            swatch = qt.QPixmap(12, 12)
            swatch.fill(qt.QColor(OTHER_TEAM_HEXES[index % len(OTHER_TEAM_HEXES)]))
            ui.otherTeamsList.item(index).setIcon(qt.QIcon(swatch))
        ui.otherTeamsList.blockSignals(was_blocked)
        ui.explanationLabel.setText(explanation)
        ui.reasonEdit.setText("")
        ui.decisionBox.setVisible(True)

    def _show_others(self) -> None:
        assert self.digest
        viewer, chosen = self._station.viewer, checked_rows(self._ui.otherTeamsList)
        for index, team in enumerate(self._others):
            if index not in chosen:
                viewer.hide_other(team)
            elif team not in viewer.other_teams:
                other = open_result(self.digest.results, team, self._case, with_images=False)
                viewer.show_other(other, index)
                if problems := [
                    f.message
                    for f in other.findings
                    if f.severity == "error" or f.code == Code.FILE_CHANGED.key
                ]:
                    self._station.say(f"{team}: {' '.join(problems)}", is_alert=True)

    def _decide(self, action: Literal["exclude", "keep"]) -> None:
        assert self.digest
        ranks = {one.team: one.rank for one in self.digest.analysis.standings}
        if self._ui.reasonEdit.text.strip():
            desktop.offer_install(missing_html_packages())
        with desktop.busy():
            self._list(decide(self._folder, self._case, action, self._ui.reasonEdit.text), ranks)
        self._station.say(f"{self._case} is {'excluded for every team' if action == 'exclude' else 'kept'}.")

    def _open_report(self) -> None:
        if not (self._folder / "report.html").is_file():
            desktop.offer_install(missing_html_packages())
            with desktop.busy():
                rank_results(self._folder, self._folder)
        if (self._folder / "report.html").is_file():
            qt.QDesktopServices.openUrl(qt.QUrl.fromLocalFile(str(self._folder / "report.html")))


def _layout(case: CaseRecord) -> Layout:
    return Layout(len(case.images), with_plot=True)
