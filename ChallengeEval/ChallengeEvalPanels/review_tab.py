"""Going through a worklist: verdicts, comments and corrections."""

import functools

import slicer

from ChallengeEvalLib.base.errors import ChallengeEvalError
from ChallengeEvalLib.base.names import counted
from ChallengeEvalLib.geometry.stored import StoredImage
from ChallengeEvalLib.results.wording import structure_title
from ChallengeEvalLib.review.blinding import hiding_file_names
from ChallengeEvalLib.review.corrections import delete_correction, load_correction
from ChallengeEvalLib.review.opening import OpenCase
from ChallengeEvalLib.review.session import ReviewSession
from ChallengeEvalLib.review.verdicts import RATINGS
from ChallengeEvalLib.review.worklist import Order
from ChallengeEvalLib.scene.exhibit import Exhibit

from . import desktop
from .case_view import CaseView
from .context import PanelContext, in_panel_words
from .correction_box import CorrectionBox
from .paths import ask_export_folder
from .protocol_box import ProtocolBox
from .scoring_box import ScoringBox
from .stage import Stage
from .tables import fill_table, fit_columns, select_row, set_cell
from .worklist_box import WorklistBox

# In the dark style, a pressed button hardly differs from the others.
_GIVEN_STYLE = "QToolButton { background: #1f6fd0; color: white; border: 1px solid #1f6fd0 }"


class ReviewTab:
    def __init__(
        self, context: PanelContext, protocol_box: ProtocolBox, stage: Stage, view: CaseView
    ) -> None:
        self._context, self._ui, self._protocol_box, self._view = context, context.ui, protocol_box, view
        self.session: ReviewSession | None = None
        self._is_open = False  # whether the case on show is this tab's
        self._region = ""  # the one being rated; empty for the whole case
        self.worklist_box = WorklistBox(context, protocol_box, self._begin)
        self.scoring_box = ScoringBox(context, self._show_scores)
        self.correction_box = CorrectionBox(context, stage, self._back_from_editor)
        ui = self._ui
        self._buttons = {}
        for number, (rating, title) in enumerate(RATINGS.items(), 1):
            button = self._buttons[rating] = getattr(ui, f"verdict{number}Button")
            button.setText(f"{number} {title}")
            context.on_click(button, functools.partial(self._rate, rating), str(number))
        context.on_click(ui.nextButton, lambda: self._step(1), "N")
        context.on_click(ui.previousButton, lambda: self._step(-1), "P")
        context.on_click(ui.commentButton, ui.commentEdit.setFocus, "C")
        context.on_click(ui.correctButton, self._correct)
        context.on_click(ui.deleteCorrectionButton, self._delete_correction)
        context.on_click(ui.exportVerdictsButton, self._export)
        context.on_click(
            ui.exceptionsButton, lambda: ui.exceptionsText.setVisible(ui.exceptionsButton.checked)
        )
        context.on(ui.commentEdit, "editingFinished()", self._record)
        context.on(ui.commentEdit, "returnPressed()", ui.commentEdit.clearFocus)
        context.on(ui.regionCombo, "activated(int)", self._change_region)
        context.on_row(ui.worklistTable, self._open)
        view.before_leaving.append(self._leave)
        ui.sessionBox.setVisible(False)

    def enter(self) -> None:
        self._protocol_box.move_to(self._ui.reviewProtocolSlot)
        if self.session:
            self._open(self.session.position)

    def save(self) -> None:
        """Whatever is half done: a comment, or a correction."""
        self._record()
        self.correction_box.save()

    def finish(self) -> None:
        """Saves, and closes the editor."""
        self._record()
        self.correction_box.finish()

    def allow_judging(self, is_case_in_view: bool) -> None:
        original = self._view.original
        is_allowed = self._is_open and is_case_in_view
        is_usable = original is not None and original.case.stored_prediction is not None
        self._ui.verdictBox.setEnabled(is_allowed)
        self._ui.correctButton.setEnabled(is_allowed and is_usable)
        self._ui.deleteCorrectionButton.setEnabled(is_allowed)

    def _begin(self, session: ReviewSession) -> None:
        ui, worklist = self._ui, session.worklist
        self._view.leave()
        self.session = session
        self.scoring_box.offer(worklist, self._protocol_box.as_arguments())
        options = [] if worklist.sources.is_results else self._protocol_box.options_in_use()
        summary = ", ".join([session.reviewer, *options, worklist.protocol.title or worklist.protocol.name])
        ui.sourcesSection.text = f"Worklist: {summary}".replace("&", "&&")
        ui.sessionBox.setVisible(True)
        ui.exceptionsText.setPlainText("\n".join(f"• {in_panel_words(text)}" for text in worklist.exceptions))
        ui.exceptionsText.setVisible(False)
        ui.exceptionsButton.setChecked(False)
        ui.exceptionsButton.setText(counted(len(worklist.exceptions), "exception"))
        ui.exceptionsButton.setVisible(bool(worklist.exceptions))
        ui.exceptionsButton.setEnabled(not session.is_blind)
        self._list()
        ui.sourcesSection.collapsed = True
        self._open(session.position)
        if not (worklist.sources.reference or worklist.sources.is_results):
            self._context.say("No references were found. To score against some, choose them under Worklist.")
        elif worklist.sources.out:
            self._context.say(f"Verdicts and corrections go to {worklist.sources.out}")
        if session.order is Order.WORST_FIRST and not worklist.dice and self.scoring_box.can_start:
            self.scoring_box.start()

    def _show_scores(self, is_final: bool) -> None:
        """The order changes only at the end, and not under the reviewer's hands."""
        assert self.session
        if is_final:
            self.session.reorder()
            self._list()
            self._context.reveal_selected_rows()
        elif not self.session.is_blind:
            for position in range(len(self.session.items)):
                set_cell(self._ui.worklistTable, position, 2, self._dice_text(position))
            fit_columns(self._ui.worklistTable)

    def _list(self) -> None:
        session = self.session
        assert session
        rows = []
        for position, item in enumerate(session.items):
            if session.is_blind:
                rows.append([session.title_at(position), self._verdict_text(position)])
            else:
                rows.append([item.case, item.team, self._dice_text(position), self._verdict_text(position)])
        headings = ["Case", "Verdict"] if session.is_blind else ["Case", "Team", "Dice", "Verdict"]
        fill_table(self._ui.worklistTable, headings, rows)
        select_row(self._ui.worklistTable, session.position)
        self._ui.toAuditButton.setVisible(session.worklist.is_scored and not session.is_blind)

    def _dice_text(self, position: int) -> str:
        assert self.session
        item = self.session.items[position]
        if item.reference is None:
            return "no reference"
        dice = self.session.worklist.dice.get((item.team, item.case))
        return "" if dice is None else f"{dice:.3f}"

    def _verdict_text(self, position: int) -> str:
        assert self.session
        item = self.session.items[position]
        rating = RATINGS.get(self.session.verdict(item).rating, "")
        if self.session.is_corrected(item):
            return f"{rating}, corrected" if rating else "Corrected"
        return rating

    def _open(self, position: int) -> None:
        ui, session = self._ui, self.session
        assert session
        self._view.leave()
        with desktop.busy():
            exhibit = Exhibit(session.open(position), session.title, session.is_blind)
            self._view.show(exhibit)
        self._is_open, self._region = True, ""
        self.allow_judging(True)
        ui.regionCombo.clear()
        ui.regionCombo.addItem("Whole case", "")
        for name in exhibit.regions:
            ui.regionCombo.addItem(structure_title(name), name)
        select_row(ui.worklistTable, session.position)
        if session.is_corrected(session.item) and ui.correctButton.enabled:
            self._view.offer_correction(self._corrected_case, is_shown=False)
        self._show_verdict()

    def _step(self, step: int) -> None:
        assert self.session
        position = self.session.neighbour(step)
        if position is None:
            self._context.say(f"This is the {'last' if step > 0 else 'first'} case.")
        else:
            self._open(position)

    def _rate(self, rating: str) -> None:
        """The buttons show what is on the disk, also if the writing fails."""
        try:
            self._record(rating)
        finally:
            self._show_verdict()

    def _record(self, rating: str | None = None) -> None:
        if self.session and self._is_open:
            self.session.record(self._region, rating, self._ui.commentEdit.text.strip())

    def _change_region(self) -> None:
        self._record()
        self._region = self._ui.regionCombo.currentData
        if self._region:
            self._view.go_to(self._region)
        self._show_verdict()

    def _show_verdict(self) -> None:
        ui, session = self._ui, self.session
        assert session
        verdict = session.verdict(session.item, self._region)
        for rating, button in self._buttons.items():
            button.setChecked(rating == verdict.rating)
            button.setStyleSheet(_GIVEN_STYLE if button.checked else "")
        ui.commentEdit.setText(verdict.comment)
        last_column = ui.worklistTable.columnCount - 1
        set_cell(ui.worklistTable, session.position, last_column, self._verdict_text(session.position))
        done = sum(bool(session.verdict(item).rating) for item in session.items)
        ui.progressLabel.setText(f"{done} of {len(session.items)} reviewed")
        is_corrected = session.is_corrected(session.item)
        ui.correctButton.setText("Edit the correction" if is_corrected else "Correct a copy")
        ui.deleteCorrectionButton.setVisible(is_corrected)
        self._context.reveal_selected_rows()

    def _correct(self) -> None:
        session, original = self.session, self._view.original
        assert session and original
        self._record()
        saved = self._saved_correction()
        with hiding_file_names(session.is_blind):
            session.prepare_for_corrections()
        self._context.say("")
        folder = session.correction_folder(session.item)
        self.correction_box.start(original, saved, folder, self._view.selected_region)

    def _delete_correction(self) -> None:
        session = self.session
        assert session
        if slicer.util.confirmYesNoDisplay("Delete your correction of this case? The prediction stays."):
            self._record()
            with hiding_file_names(session.is_blind):
                delete_correction(session.item.case, session.correction_folder(session.item))
            self._view.withdraw_correction()
            self._show_verdict()
            self._context.say("The correction is deleted.")

    def _back_from_editor(self, is_saved: bool) -> None:
        assert self.session
        self._show_verdict()
        if not is_saved:
            self._context.say("Nothing was changed.")
            return
        self._view.offer_correction(self._corrected_case, is_shown=True)
        self._context.say("The correction is saved. Verdicts are on the prediction as it came.")

    def _corrected_case(self) -> OpenCase:
        assert self.session and self._view.original
        saved = self._saved_correction()
        if saved is None:
            raise ChallengeEvalError("The correction's file is no longer there.")
        with hiding_file_names(self.session.is_blind):
            return self._view.original.case.with_prediction(saved)

    def _saved_correction(self) -> StoredImage | None:
        session = self.session
        assert session
        try:
            with hiding_file_names(session.is_blind):
                return load_correction(session.item.case, session.correction_folder(session.item))
        except ChallengeEvalError as error:
            message = f"The correction cannot be read. Delete it to start again. {error}"
            raise ChallengeEvalError(message) from error

    def _leave(self) -> None:
        self.finish()
        self._is_open = False
        self.allow_judging(False)

    def _export(self) -> None:
        self._record()
        if self.session and (out := ask_export_folder(self._context.widget, "Export the verdicts to")):
            self.session.export(out)
            self._context.say("Exported verdicts.csv, acceptance.csv and agreement.csv.")
