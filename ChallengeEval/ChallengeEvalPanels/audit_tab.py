"""A challenge's outliers, cases and leaderboard, and the organiser's decisions on them."""

import html
import textwrap
from pathlib import Path
from typing import Literal

from ChallengeEvalLib.analysis.evaluation import Evaluation
from ChallengeEvalLib.analysis.outliers import Outlier
from ChallengeEvalLib.api import decide, rank_results
from ChallengeEvalLib.base.errors import ChallengeEvalError
from ChallengeEvalLib.report.outputs import has_current_report, missing_html_packages
from ChallengeEvalLib.results.decisions import standing_decisions
from ChallengeEvalLib.results.record import Results
from ChallengeEvalLib.results.storage import load_results, results_folder
from ChallengeEvalLib.review.auditing import decision_in_words, outliers_to_audit
from ChallengeEvalLib.review.opening import open_result
from ChallengeEvalLib.scene.exhibit import Exhibit

from . import desktop
from .audit_lists import FIRST_TEAM_COLUMN, list_cases, list_outliers, list_standings, team_colours
from .audit_plot import AuditPlot
from .case_view import CaseView
from .context import PanelContext
from .paths import PathField
from .stage import Stage
from .tables import select_row
from .team_list import TeamList

_LONGEST_EXPLANATION = 170  # letters; more would squeeze the lists on a laptop


class AuditTab:
    def __init__(self, context: PanelContext, stage: Stage, view: CaseView) -> None:
        self._context, self._ui, self._stage, self._view = context, context.ui, stage, view
        self.evaluation: Evaluation | None = None
        self.folder = Path()
        self.team = self.case = ""
        self._is_open = False  # whether the case on show is this tab's
        self._outliers: list[Outlier] = []
        self._position = -1  # of the outlier that was opened last
        self._results_path = PathField(context, "results", chosen=self.open)
        self.plot = AuditPlot(context, self._show_pair)
        self._teams = TeamList(context, stage.viewer)
        ui = self._ui
        ui.auditBox.setVisible(False)
        ui.auditButtons.setVisible(False)
        ui.auditLists.setCornerWidget(ui.outlierSteps)
        context.on_click(ui.openResultsButton, self.open)
        context.on_click(ui.nextOutlierButton, lambda: self._step(1), "N")
        context.on_click(ui.previousOutlierButton, lambda: self._step(-1), "P")
        context.on_click(ui.excludeButton, lambda: self._decide("exclude"))
        context.on_click(ui.keepButton, lambda: self._decide("keep"))
        context.on_click(ui.reportButton, self._open_report)
        context.on_row(ui.outlierTable, self._show_outlier)
        context.on_row(ui.caseTable, self._show_clicked_cell)
        context.on_row(ui.leaderboardTable, self._show_clicked_team)
        context.on(ui.auditLists, "currentChanged(int)", self._list_cases)
        view.before_leaving.append(self._leave)
        stage.after_showing.append(self._add_plot_and_teams)
        stage.before_withdrawing.append(self.plot.remove)

    @property
    def results(self) -> Results:
        assert self.evaluation
        return self.evaluation.results

    def enter(self) -> None:
        if self.evaluation:
            self._show_pair(self.team, self.case)

    def open_path(self, path: Path) -> None:
        self._results_path.set(path)
        self.open()

    def open(self) -> None:
        folder = results_folder(self._results_path.required("a results folder"))
        with desktop.busy():
            evaluation = Evaluation.of(load_results(folder))
        self._results_path.remember()
        self._view.leave()
        self.folder, self._position = folder, -1
        self._list(evaluation, earlier_ranks={})
        self._ui.auditBox.setVisible(True)
        if self._outliers:
            self._ui.auditLists.setCurrentWidget(self._ui.outliersPage)
            self._show_outlier(0)
        else:
            self._ui.auditLists.setCurrentWidget(self._ui.casesPage)
            self._show_pair(self.results.teams[0].team, self.results.cases[0].case)
            self._context.say("Nothing stands out.")

    def _list(self, evaluation: Evaluation, earlier_ranks: dict[str, int]) -> None:
        ui, results = self._ui, evaluation.results
        self.evaluation, self._outliers = evaluation, outliers_to_audit(evaluation)
        self.plot.remove()
        list_outliers(ui.outlierTable, self._outliers, results)
        list_standings(ui.leaderboardTable, evaluation, earlier_ranks)
        ui.caseTable.setRowCount(0)
        self._list_cases()
        decided = len(standing_decisions(results))
        ui.auditLists.setTabText(ui.auditLists.indexOf(ui.casesPage), f"Cases ({decided} decided)")
        ui.auditButtons.setVisible(True)

    def _list_cases(self) -> None:
        """Only once it is looked at, since it has a cell for every pair."""
        ui = self._ui
        if (
            self.evaluation
            and ui.auditLists.currentWidget().objectName == "casesPage"
            and not ui.caseTable.rowCount
        ):
            list_cases(ui.caseTable, self.results)
            self._select_cell()

    def _select_cell(self) -> None:
        cases = [case.case for case in self.results.cases]
        teams = [team.team for team in self.results.teams]
        if self._is_open and self._ui.caseTable.rowCount:
            self._ui.caseTable.setCurrentCell(
                cases.index(self.case), FIRST_TEAM_COLUMN + teams.index(self.team)
            )

    def _step(self, step: int) -> None:
        if 0 <= self._position + step < len(self._outliers):
            self._ui.auditLists.setCurrentWidget(self._ui.outliersPage)
            self._show_outlier(self._position + step)
        else:
            self._context.say(f"There is no {'later' if step > 0 else 'earlier'} outlier.")

    def _show_outlier(self, position: int) -> None:
        self._position = position
        example = self._outliers[position].example
        self._show_pair(example.team, example.case)

    def _show_clicked_cell(self, row: int) -> None:
        column = self._ui.caseTable.currentColumn() - FIRST_TEAM_COLUMN
        team = self.results.teams[column].team if column >= 0 else self.team
        self._show_pair(team, self.results.cases[row].case)

    def _show_clicked_team(self, row: int) -> None:
        assert self.evaluation
        self._show_pair(self.evaluation.teams[row], self.case)

    def _show_pair(self, team: str, case: str) -> None:
        """Any team on any case, at its worst error."""
        self._view.leave()
        with desktop.busy():
            opened = open_result(self.results, team, case)
            self.team, self.case = team, case
            exhibit = Exhibit(opened, opened.inputs.title, team_colour=team_colours(self.results)[team])
            self._view.show(exhibit, with_plot=True)
        self._is_open = True
        self._teams.fill(self.results, team, case)
        self._add_plot_and_teams()
        outlier = self._explain()
        self._view.go_to(outlier.region if outlier else "")
        self._ui.reasonEdit.setText("")
        self._ui.decisionBox.setVisible(True)

    def _explain(self) -> Outlier | None:
        """Says why the open pair is an outlier, if it is one, and what was decided about its case."""
        pairs = [(outlier.example.team, outlier.example.case) for outlier in self._outliers]
        open_pair = self.team, self.case
        is_outlier = open_pair in pairs
        if is_outlier and pairs[self._position : self._position + 1] != [open_pair]:
            self._position = pairs.index(open_pair)
        outlier = self._outliers[self._position] if is_outlier else None
        decision = decision_in_words(standing_decisions(self.results).get(self.case))
        lines = [line for line in (decision, outlier.explanation if outlier else "") if line]
        shortened = [textwrap.shorten(line, _LONGEST_EXPLANATION, placeholder=" …") for line in lines]
        self._ui.explanationLabel.setText("\n".join(shortened))
        self._ui.explanationLabel.setToolTip("".join(f"<p>{html.escape(line)}</p>" for line in lines))
        self._ui.explanationLabel.setVisible(bool(lines))
        select_row(self._ui.outlierTable, self._position if outlier else None)
        self._select_cell()
        self._context.reveal_selected_rows()
        return outlier

    def _add_plot_and_teams(self) -> None:
        if self._is_open:
            self.plot.show(self.results, self.team, self.case)
            self._teams.show_ticked()

    def _leave(self) -> None:
        self._is_open = False
        self._ui.decisionBox.setVisible(False)

    def _decide(self, action: Literal["exclude", "keep"]) -> None:
        assert self.evaluation
        reason = self._ui.reasonEdit.text.strip()
        if not reason:
            self._ui.reasonEdit.setFocus()
            raise ChallengeEvalError("A decision needs a reason, which the report will show.")
        if has_current_report(self.folder):
            if_declined = (
                "Without them, the decision is recorded, and the reports stay but are marked as outdated."
            )
            desktop.offer_install(missing_html_packages(), if_declined)
        ranks = {standing.team: standing.rank for standing in self.evaluation.analysis.standings}
        with desktop.busy():
            self._list(decide(self.folder, self.case, action, reason), ranks)
        self._add_plot_and_teams()
        self._explain()
        self._ui.reasonEdit.setText("")
        self._ui.reasonEdit.clearFocus()  # so that N steps on
        outcome = "excluded for every team" if action == "exclude" else "kept"
        has_moved = any(ranks.get(one.team) != one.rank for one in self.evaluation.analysis.standings)
        self._context.say(
            f"{self.case} is {outcome}. {'Ranks have changed.' if has_moved else 'No rank changes.'}"
        )

    def _open_report(self) -> None:
        if not has_current_report(self.folder):
            desktop.offer_install(
                missing_html_packages(), "Without them, no up-to-date report can be written."
            )
            if missing_html_packages():
                return
            with desktop.busy():
                rank_results(self.folder, self.folder)
        report = self.folder / "report.html"
        self._context.say(f"The report is {report}")
        desktop.open_in_browser(report)
