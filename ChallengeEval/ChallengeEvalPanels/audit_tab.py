"""A challenge's outliers, cases and leaderboard, and the organiser's decisions on them."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from ChallengeEvalLib.analysis.cautions import unused_limits
from ChallengeEvalLib.analysis.evaluation import Evaluation
from ChallengeEvalLib.analysis.outlier_reasons import Outlier
from ChallengeEvalLib.api import decide
from ChallengeEvalLib.base.names import first_names
from ChallengeEvalLib.report.outputs import OutdatedFilesError
from ChallengeEvalLib.results.decisions import lapse_findings, standing_decisions
from ChallengeEvalLib.results.record import Results
from ChallengeEvalLib.results.storage import load_results, results_folder
from ChallengeEvalLib.review.auditing import decision_in_words, outliers_to_audit
from ChallengeEvalLib.review.opening import open_result
from ChallengeEvalLib.scene.exhibit import Exhibit

from . import desktop
from .audit_lists import FIRST_TEAM_COLUMN, list_cases, list_outliers, list_standings, team_colours
from .audit_plot import AuditPlot
from .audit_report import offer_install_before_deciding, open_report
from .case_view import CaseView
from .context import PanelContext
from .decision_box import DecisionBox
from .lost_inputs import load_with_inputs, with_known_places
from .path_fields import PathField
from .stage import Stage
from .tables import select_row
from .team_list import TeamList

_BEFORE_THE_FIRST = -1  # as a position among the outliers


class AuditTab:
    def __init__(self, context: PanelContext, stage: Stage, view: CaseView) -> None:
        self._context = context
        self._ui = context.ui
        self._view = view
        self.evaluation: Evaluation | None = None
        self.folder = Path()
        self.team = ""
        self.case = ""
        self._is_open = False  # whether the case on show is this tab's
        self._outliers: list[Outlier] = []
        self._position = _BEFORE_THE_FIRST  # of the outlier that was opened last
        self._results_path = PathField(context, "results", chosen=self.open)
        self.plot = AuditPlot(context, open_pair=self._show_pair)
        self._teams = TeamList(context, stage.viewer)
        self._decision_box = DecisionBox(context)
        self._arrange_widgets()
        self._connect_buttons()
        self._connect_lists()
        view.before_leaving.append(self._leave)
        stage.after_showing.append(self._add_plot_and_teams)
        stage.before_withdrawing.append(self.plot.remove)

    @property
    def results(self) -> Results:
        assert self.evaluation
        return self.evaluation.results

    def enter(self) -> None:
        """The tab has come to the front. Opens the pair at which the audit was left, if any."""
        if self.evaluation:
            self._show_pair(self.team, self.case)

    def open_path(self, path: Path) -> None:
        self._results_path.set(path)
        self.open()

    def open(self) -> None:
        """Lists the results in the chosen folder, and opens the first outlier, or else the first pair."""
        path = self._results_path.required("a results folder")
        folder = results_folder(path)
        results = load_with_inputs(self._context.widget, folder)
        with desktop.busy():
            evaluation = Evaluation.of(results)
        self._results_path.remember()
        self._view.leave()
        self.folder = folder
        self._position = _BEFORE_THE_FIRST
        self._list(evaluation, earlier_ranks={})
        self._ui.auditBox.setVisible(True)
        if self._outliers:
            self._ui.auditLists.setCurrentWidget(self._ui.outliersPage)
            self._show_outlier(0)
        else:
            self._ui.auditLists.setCurrentWidget(self._ui.casesPage)
            self._show_pair(self.results.teams[0].team, self.results.cases[0].case)
            self._context.say("Nothing stands out.")
        for warning in unused_limits(results, evaluation.regions):
            self._context.alert(warning)
        if lapses := lapse_findings(results):
            self._context.alert(first_names([finding.message for finding in lapses], most=1))

    def _arrange_widgets(self) -> None:
        ui = self._ui
        ui.auditBox.setVisible(False)
        ui.auditButtons.setVisible(False)
        ui.auditLists.setCornerWidget(ui.outlierSteps)

    def _connect_buttons(self) -> None:
        context = self._context
        ui = self._ui
        context.on_click(ui.openResultsButton, self.open)
        context.on_click(ui.nextOutlierButton, lambda: self._step(1), key="N")
        context.on_click(ui.previousOutlierButton, lambda: self._step(-1), key="P")
        context.on_click(ui.excludeButton, lambda: self._decide("exclude"))
        context.on_click(ui.keepButton, lambda: self._decide("keep"))
        context.on_click(ui.reportButton, lambda: open_report(context, self.folder))

    def _connect_lists(self) -> None:
        context = self._context
        ui = self._ui
        context.on_row(ui.outlierTable, self._show_outlier)
        context.on_row(ui.caseTable, self._show_clicked_cell)
        context.on_row(ui.leaderboardTable, self._show_clicked_team)
        context.on(ui.auditLists, "currentChanged(int)", self._list_cases)

    def _list(self, evaluation: Evaluation, earlier_ranks: dict[str, int]) -> None:
        ui = self._ui
        results = evaluation.results
        self._outliers = outliers_to_audit(evaluation)
        self.evaluation = evaluation
        self.plot.remove()
        list_outliers(ui.outlierTable, self._outliers, results)
        list_standings(ui.leaderboardTable, evaluation, earlier_ranks)
        ui.caseTable.setRowCount(0)
        self._list_cases()
        decided = len(standing_decisions(results))
        cases_tab = ui.auditLists.indexOf(ui.casesPage)
        ui.auditLists.setTabText(cases_tab, f"Cases ({decided} decided)")
        ui.auditButtons.setVisible(True)

    def _list_cases(self) -> None:
        """Fills the table of cases only once it is looked at, since it has a cell for every pair."""
        if not self.evaluation:
            return
        ui = self._ui
        is_in_front = ui.auditLists.currentWidget().objectName == "casesPage"
        if is_in_front and not ui.caseTable.rowCount:
            list_cases(ui.caseTable, self.results)
            self._select_cell()
        self._context.reveal_selected_rows()

    def _select_cell(self) -> None:
        table = self._ui.caseTable
        if not (self._is_open and table.rowCount):
            return
        cases = [case.case for case in self.results.cases]
        teams = [team.team for team in self.results.teams]
        row = cases.index(self.case)
        column = FIRST_TEAM_COLUMN + teams.index(self.team)
        table.setCurrentCell(row, column)

    def _step(self, step: int) -> None:
        position = self._position + step
        if 0 <= position < len(self._outliers):
            self._ui.auditLists.setCurrentWidget(self._ui.outliersPage)
            self._show_outlier(position)
        elif step > 0:
            self._context.say("There is no later outlier.")
        else:
            self._context.say("There is no earlier outlier.")

    def _show_outlier(self, position: int) -> None:
        self._position = position
        example = self._outliers[position].example
        self._show_pair(example.team, example.case)

    def _show_clicked_cell(self, row: int) -> None:
        column = self._ui.caseTable.currentColumn()
        team = self.team
        if column >= FIRST_TEAM_COLUMN:
            team = self.results.teams[column - FIRST_TEAM_COLUMN].team
        self._show_pair(team, self.results.cases[row].case)

    def _show_clicked_team(self, row: int) -> None:
        assert self.evaluation
        self._show_pair(self.evaluation.teams[row], self.case)

    def _show_pair(self, team: str, case: str) -> None:
        """Opens any team on any case, at its worst error."""
        self._view.leave()
        with desktop.busy():
            opened = open_result(self.results, team, case)
            self.team = team
            self.case = case
            colour = team_colours(self.results)[team]
            exhibit = Exhibit(opened, opened.inputs.title, team_colour=colour)
            self._view.show(exhibit, with_plot=True)
        self._is_open = True
        self._teams.fill(self.results, team, case)
        self._add_plot_and_teams()
        outlier = self._explain()
        self._view.go_to(outlier.region if outlier else "")
        self._decision_box.show()

    def _move_to_open_outlier(self) -> Outlier | None:
        """The open pair as an outlier, or None. If it is listed twice, the one opened last is preferred."""
        positions = []
        for position, outlier in enumerate(self._outliers):
            if outlier.example.team == self.team and outlier.example.case == self.case:
                positions.append(position)
        if not positions:
            return None
        if self._position not in positions:
            self._position = positions[0]
        return self._outliers[self._position]

    def _explain(self) -> Outlier | None:
        """Says why the open pair is an outlier, if it is one, and what was decided about its case."""
        outlier = self._move_to_open_outlier()
        lines = []
        decision = standing_decisions(self.results).get(self.case)
        if decision:
            lines.append(decision_in_words(decision))
        if outlier and outlier.explanation:
            lines.append(outlier.explanation)
        self._decision_box.explain(lines)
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
        self._decision_box.hide()

    def _decide(self, action: Literal["exclude", "keep"]) -> None:
        assert self.evaluation
        reason = self._decision_box.required_reason()
        offer_install_before_deciding(self.folder)
        earlier_ranks = _ranks(self.evaluation)
        try:
            with desktop.busy():
                evaluation = decide(self.folder, self.case, action, reason)
        except OutdatedFilesError as error:
            self._show_decided(Evaluation.of(load_results(self.folder)), earlier_ranks)
            self._context.alert(f"The decision is stored. {error.problem} Then press Report.")
            return
        self._show_decided(evaluation, earlier_ranks)
        outcome = "excluded for every team" if action == "exclude" else "kept"
        effect = "No rank changes." if _ranks(evaluation) == earlier_ranks else "Ranks have changed."
        self._context.say(f"{self.case} is {outcome}. {effect}")

    def _show_decided(self, evaluation: Evaluation, earlier_ranks: dict[str, int]) -> None:
        with desktop.busy():
            results = with_known_places(evaluation.results, self.folder)
            self._list(replace(evaluation, results=results), earlier_ranks)
        self._add_plot_and_teams()
        self._explain()
        self._decision_box.clear_reason()


def _ranks(evaluation: Evaluation) -> dict[str, int]:
    return {standing.team: standing.rank for standing in evaluation.analysis.standings}
