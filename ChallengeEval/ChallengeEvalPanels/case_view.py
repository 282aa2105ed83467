"""The open case: its headline, structures and findings, and the choices of what to see."""

from collections.abc import Callable

from ChallengeEvalLib.base.findings import Code, Finding
from ChallengeEvalLib.base.names import counted
from ChallengeEvalLib.base.palette import PREDICTION_HEX, REFERENCE_HEX, TOO_LARGE_HEX, TOO_SMALL_HEX
from ChallengeEvalLib.results.wording import headline
from ChallengeEvalLib.review.blinding import blinded_findings
from ChallengeEvalLib.review.opening import OpenCase
from ChallengeEvalLib.scene.exhibit import Exhibit
from ChallengeEvalLib.scene.folder import NodeFolder
from ChallengeEvalLib.scene.stock_scene import add_to_scene
from ChallengeEvalLib.scoring.windows import CT_WINDOWS

from . import desktop, settings
from .context import PanelContext, in_panel_words
from .stage import Stage
from .structure_table import StructureTable

_AUTOMATIC, _REVIEWERS = "Automatic window", "Your window"


class CaseView:
    def __init__(self, context: PanelContext, stage: Stage) -> None:
        self._context, self._ui, self._stage, self._viewer = context, context.ui, stage, stage.viewer
        self.before_leaving: list[Callable[[], None]] = []
        self.original: Exhibit | None = None
        self._corrected: Exhibit | None = None
        self._load_correction: Callable[[], OpenCase] | None = None
        self._in_scene: list[NodeFolder] = []
        ui = self._ui
        self._table = StructureTable(ui.regionTable)
        ui.caseBox.setVisible(False)
        ui.worstFirstCheck.setChecked(settings.recall("worstFirst", "yes") == "yes")
        context.on_row(ui.regionTable, lambda _: self.go_to(self._table.selected))
        context.on_click(ui.worstButton, self._go_to_worst, "W")
        context.on_click(ui.aloneCheck, self._show_alone, "A")
        context.on_click(ui.worstFirstCheck, self._sort)
        context.on_click(ui.correctionCheck, self._switch_state)
        context.on_click(ui.outlinesCheck, self._apply_overlays, "O")
        context.on_click(ui.errorsCheck, self._apply_overlays, "E")
        context.on_click(ui.coloursCheck, self._apply_overlays)
        context.on_click(ui.contrastButton, self._next_contrast, "M")
        context.on_click(ui.findingsButton, self._fold_findings)
        context.on_click(ui.toSceneButton, self._add_to_scene)
        context.on(
            ui.contrastCombo, "activated(int)", lambda: self._set_contrast(ui.contrastCombo.currentText)
        )
        context.on(ui.windowCombo, "activated(int)", self._set_window)
        stage.after_showing.append(self._follow_windows)

    @property
    def selected_region(self) -> str:
        return self._table.selected

    def is_showing(self, exhibit: Exhibit) -> bool:
        return self._viewer.exhibit is exhibit

    def show(self, exhibit: Exhibit, with_plot: bool = False) -> None:
        self.leave()
        self._stage.show(exhibit, with_plot)
        self.original = exhibit
        self._describe()
        self._ui.regionTable.scrollToTop()
        self._table.select(self._viewer.alone)
        self._ui.caseBox.setVisible(True)
        self._context.say("")
        if any(finding.code == Code.FILE_CHANGED.key for finding in exhibit.case.findings):
            self._context.alert("This case's files have changed since they were scored.")

    def leave(self) -> None:
        """If something cannot be saved, the error stops this, and the case stays open."""
        for save in self.before_leaving:
            save()
        self._stage.clear()
        self.original = self._corrected = self._load_correction = None
        self._ui.caseBox.setVisible(False)

    def offer_correction(self, load: Callable[[], OpenCase], is_shown: bool) -> None:
        """The open case has a corrected state, which `load` measures when it is first wanted."""
        self._load_correction, self._corrected = load, None
        self._ui.correctionCheck.setVisible(True)
        if is_shown:
            self._ui.correctionCheck.setChecked(True)
            self._switch_state()

    def withdraw_correction(self) -> None:
        assert self.original
        self._load_correction = self._corrected = None
        self._stage.exchange(self.original)
        self._describe()

    def go_to(self, region: str) -> None:
        """Selects that region, and goes to its worst error."""
        self._table.select(region)
        if self._viewer.alone:
            self._viewer.choices.alone = region
            self._viewer.apply_choices()
        self._viewer.go_to(region)

    def _describe(self) -> None:
        """Makes every word and number agree with what the views show."""
        ui, exhibit = self._ui, self._stage.exhibit
        assert exhibit
        case = exhibit.case
        is_corrected = exhibit is self._corrected
        is_silent = exhibit.is_blind and case.pair
        ui.headlineLabel.setText(exhibit.title if is_silent else f"{exhibit.title}: {_summary(case)}")
        self._list_findings(blinded_findings(case.findings) if exhibit.is_blind else case.findings)
        ui.worstButton.setEnabled(case.pair is not None)
        ui.worstFirstCheck.setVisible(case.pair is not None and not exhibit.is_blind)
        ui.aloneCheck.setChecked(bool(self._viewer.alone))
        ui.correctionCheck.setVisible(self._load_correction is not None)
        ui.correctionCheck.setChecked(is_corrected)
        ui.coloursCheck.setVisible(self._viewer.has_own_colours)
        ui.contrastCombo.clear()
        ui.contrastCombo.addItems(self._viewer.contrasts)
        ui.contrastCombo.setCurrentText(self._viewer.contrast)
        ui.contrastBox.setVisible(len(self._viewer.contrasts) > 1)
        self._list_structures()

    def _list_findings(self, findings: list[Finding]) -> None:
        """Mere notes stay folded away."""
        ui = self._ui
        findings = sorted(findings, key=lambda finding: finding.severity == "note")
        ui.findingsText.setPlainText("\n".join(f"• {in_panel_words(one.message)}" for one in findings))
        ui.findingsButton.setText(counted(len(findings), "finding"))
        ui.findingsButton.setVisible(bool(findings))
        ui.findingsButton.setChecked(any(finding.severity != "note" for finding in findings))
        self._fold_findings()

    def _fold_findings(self) -> None:
        self._ui.findingsText.setVisible(self._ui.findingsButton.checked)

    def _list_structures(self) -> None:
        exhibit = self._stage.exhibit
        assert exhibit and self.original
        has_own_colours = self._viewer.has_own_colours and self._viewer.choices.own_colours
        before = self.original.case.pair if exhibit is self._corrected else None
        self._table.fill(exhibit, before, self._ui.worstFirstCheck.checked, has_own_colours)
        key = {"reference": [REFERENCE_HEX], "prediction": [exhibit.team_colour or PREDICTION_HEX]}
        if has_own_colours:
            key["prediction"] = list(exhibit.colours.values())[:3]
        key |= {"too large": [TOO_LARGE_HEX], "too small": [TOO_SMALL_HEX]}
        entries = ["".join(map(_square, colours)) + f"&nbsp;{name}" for name, colours in key.items()]
        self._ui.keyLabel.setText(" &nbsp;".join(entries))

    def _go_to_worst(self) -> None:
        if not self._viewer.alone:
            self._table.select("")
        self._viewer.go_to()

    def _show_alone(self) -> None:
        region = (self._table.selected or self._table.first) if self._ui.aloneCheck.checked else ""
        self._viewer.choices.alone = region
        self._viewer.apply_choices()
        if region:
            self.go_to(region)
        self._viewer.aim_camera()

    def _sort(self) -> None:
        settings.remember("worstFirst", "yes" if self._ui.worstFirstCheck.checked else "no")
        self._list_structures()

    def _switch_state(self) -> None:
        """Between the prediction and the reviewer's correction of it."""
        assert self.original and self._load_correction
        exhibit = self.original
        try:
            with desktop.busy():
                if self._ui.correctionCheck.checked:
                    title = f"{exhibit.title}, corrected"
                    self._corrected = self._corrected or Exhibit(
                        self._load_correction(), title, exhibit.is_blind
                    )
                    exhibit = self._corrected
        finally:  # a correction that cannot be measured leaves the prediction on show
            self._stage.exchange(exhibit)
            self._describe()

    def _apply_overlays(self) -> None:
        ui, choices = self._ui, self._viewer.choices
        choices.outlines = ui.outlinesCheck.checked
        choices.errors = ui.errorsCheck.checked
        choices.own_colours = ui.coloursCheck.checked
        self._viewer.apply_choices()
        self._list_structures()

    def _next_contrast(self) -> None:
        contrasts = self._viewer.contrasts
        self._set_contrast(contrasts[(contrasts.index(self._viewer.contrast) + 1) % len(contrasts)])

    def _set_contrast(self, title: str) -> None:
        self._viewer.choices.contrast = title
        self._viewer.apply_choices()
        self._ui.contrastCombo.setCurrentText(title)
        self._list_windows()

    def _follow_windows(self) -> None:
        assert self._viewer.nodes
        for volume in self._viewer.nodes.volumes.values():
            volume.GetDisplayNode().AddObserver("ModifiedEvent", lambda *_: self._list_windows())
        self._list_windows()

    def _list_windows(self) -> None:
        viewer, combo = self._viewer, self._ui.windowCombo
        combo.clear()
        combo.setEnabled(bool(viewer.exhibit and viewer.exhibit.images))
        if not (viewer.exhibit and viewer.exhibit.images):
            return
        presets = CT_WINDOWS if viewer.windows.is_ct(viewer.contrast) else {}
        combo.addItems([_AUTOMATIC, *presets])
        if window := viewer.chosen_window():
            names = [name for name, preset in presets.items() if preset == window]
            if not names:
                combo.addItem(_REVIEWERS)
            combo.setCurrentText(names[0] if names else _REVIEWERS)

    def _set_window(self) -> None:
        choice = self._ui.windowCombo.currentText
        if choice != _REVIEWERS:
            self._viewer.set_window(CT_WINDOWS.get(choice))
            self._list_windows()

    def _add_to_scene(self) -> None:
        assert self._stage.exhibit
        for earlier in self._in_scene:  # or two patients would lie on each other
            earlier.hide()
        with desktop.busy():
            nodes, _ = add_to_scene(self._context.scene, self._stage.exhibit, like=self._viewer)
        self._in_scene = [folder for folder in self._in_scene if folder.is_in_scene] + [nodes.folder]
        self._context.say("The case is now in your own views too. Open any other module to work on it.")


def _summary(case: OpenCase) -> str:
    if case.pair is None:
        return "no reference" if case.prediction and not case.inputs.reference else "it cannot be scored"
    score = "" if case.pair.score is None else f" (score {case.pair.score:.1f})"
    return headline(case.pair) + score


def _square(colour: str) -> str:
    return f'<span style="color:{colour}">■</span>'
