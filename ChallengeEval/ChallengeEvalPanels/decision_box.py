"""Where the organiser reads why a pair stands out, and gives the reason for a decision on its case."""

import html
import textwrap

from ChallengeEvalLib.base.errors import ChallengeEvalError

from .context import PanelContext

_LONGEST_EXPLANATION = 170  # letters; more would squeeze the lists on a laptop


class DecisionBox:
    def __init__(self, context: PanelContext) -> None:
        self._ui = context.ui

    def show(self) -> None:
        """Shows the box, with no reason typed."""
        self._ui.reasonEdit.setText("")
        self._ui.decisionBox.setVisible(True)

    def hide(self) -> None:
        self._ui.decisionBox.setVisible(False)

    def explain(self, lines: list[str]) -> None:
        """Shows each line's beginning, and all of it in the tooltip. No lines hide the label."""
        shortened = []
        paragraphs = []
        for line in lines:
            shortened.append(textwrap.shorten(line, _LONGEST_EXPLANATION, placeholder=" …"))
            paragraphs.append(f"<p>{html.escape(line)}</p>")
        label = self._ui.explanationLabel
        label.setText("\n".join(shortened))
        label.setToolTip("".join(paragraphs))
        label.setVisible(bool(lines))

    def required_reason(self) -> str:
        """The typed reason. Without one, it puts the cursor into the field, and raises."""
        reason = self._ui.reasonEdit.text.strip()
        if not reason:
            self._ui.reasonEdit.setFocus()
            raise ChallengeEvalError("A decision needs a reason, which the report will show.")
        return reason

    def clear_reason(self) -> None:
        self._ui.reasonEdit.setText("")
        self._ui.reasonEdit.clearFocus()  # so that N steps on
