"""The open case's findings, under a button that folds them away."""

from ChallengeEvalLib.base.findings import Finding
from ChallengeEvalLib.base.names import counted

from .context import PanelContext, bulleted


class FindingsBox:
    def __init__(self, context: PanelContext) -> None:
        self._button = context.ui.findingsButton
        self._text = context.ui.findingsText

    def fill(self, findings: list[Finding]) -> None:
        """Lists the findings, with the notes last. Mere notes stay folded away."""
        problems = [finding.message for finding in findings if finding.severity != "note"]
        notes = [finding.message for finding in findings if finding.severity == "note"]
        self._text.setPlainText(bulleted(problems + notes))
        self._button.setText(counted(len(findings), "finding"))
        self._button.setVisible(bool(findings))
        self._button.setChecked(bool(problems))
        self.fold()

    def fold(self) -> None:
        """Shows the findings only while the button is pressed."""
        self._text.setVisible(self._button.checked)
