"""The Slicer module. Slicer runs this file at every start, so the panels are imported only when needed."""

import sys
from pathlib import Path
from typing import Any

import qt
from slicer.ScriptedLoadableModule import (
    ScriptedLoadableModule,
    ScriptedLoadableModuleTest,
    ScriptedLoadableModuleWidget,
)

# The library lies beside this file once installed, and beside its folder in a checkout.
_HERE = Path(__file__).resolve().parent
ROOT = _HERE if (_HERE / "ChallengeEvalLib").is_dir() else _HERE.parent
if str(ROOT) not in sys.path:
    sys.path.append(str(ROOT))

from ChallengeEvalPanels import hooks  # noqa: E402


class ChallengeEval(ScriptedLoadableModule):
    def __init__(self, parent: Any) -> None:
        super().__init__(parent)
        icon = ROOT / "Resources" / "Icons" / "ChallengeEval.png"
        parent.title = "ChallengeEval"
        parent.categories = ["Quantification"]
        parent.dependencies = [
            "Colors",
            "Markups",
            "Models",
            "Plots",
            "SegmentEditor",
            "Segmentations",
            "Tables",
        ]
        parent.contributors = []
        parent.icon = qt.QIcon(str(icon))
        parent.helpText = (
            "Scores segmentations against a reference, and shows where they are wrong. Use <b>Case</b> for "
            "one pair, <b>Review</b> to give verdicts on many, and <b>Audit</b> for a challenge's outliers. "
            "Sample Data has two synthetic challenges. This is research software and not a medical device."
        )
        parent.acknowledgementText = (
            "The protocols follow IVDM3Seg (Zeng et al. 2019) and PROMISE12 (Litjens et al. 2014). "
            "Cite the challenge whose rules you use."
        )
        hooks.register_samples(icon)


class ChallengeEvalWidget(ScriptedLoadableModuleWidget):
    def setup(self) -> None:
        from ChallengeEvalPanels.panel import Panel

        super().setup()
        self.panel = Panel(ROOT / "Resources" / "UI" / "ChallengeEval.ui")
        self.layout.addWidget(self.panel.context.widget)
        self.panel.set_active(self.parent.isEntered)  # which it already is after a reload

    def enter(self) -> None:
        self.panel.set_active(True)

    def exit(self) -> None:
        self.panel.set_active(False)

    def cleanup(self) -> None:
        self.panel.close()


class ChallengeEvalFileDialog(hooks.DropHandler):
    """Slicer finds its handler of dropped folders by this name."""


class ChallengeEvalFileWriter(hooks.SaveWatcher):
    """Slicer finds its writer of scenes by this name."""


class ChallengeEvalTest(ScriptedLoadableModuleTest):
    def runTest(self) -> None:
        from ChallengeEvalPanels.self_test import run_self_test

        run_self_test(self.delayDisplay)
