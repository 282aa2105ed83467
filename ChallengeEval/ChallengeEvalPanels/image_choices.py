"""The choice of the open case's contrast, and of the grey window in which it is shown."""

from ChallengeEvalLib.scene.viewer import Viewer
from ChallengeEvalLib.scoring.windows import CT_WINDOWS

from .context import PanelContext

_AUTOMATIC_WINDOW = "Automatic window"
_REVIEWERS_WINDOW = "Your window"


class ImageChoices:
    def __init__(self, context: PanelContext, viewer: Viewer) -> None:
        self._ui = context.ui
        self._viewer = viewer

    def list_contrasts(self) -> None:
        """Offers the case's contrasts, if it has more than one."""
        combo = self._ui.contrastCombo
        combo.clear()
        combo.addItems(self._viewer.contrasts)
        combo.setCurrentText(self._viewer.contrast)
        self._ui.contrastBox.setVisible(len(self._viewer.contrasts) > 1)

    def show_next_contrast(self) -> None:
        """Steps to the next contrast, and from the last to the first."""
        contrasts = self._viewer.contrasts
        position = contrasts.index(self._viewer.contrast)
        next_position = (position + 1) % len(contrasts)
        self._show_contrast(contrasts[next_position])

    def show_chosen_contrast(self) -> None:
        self._show_contrast(self._ui.contrastCombo.currentText)

    def show_chosen_window(self) -> None:
        """Applies the preset, or the automatic window. The reviewer's own is on show already."""
        choice = self._ui.windowCombo.currentText
        if choice != _REVIEWERS_WINDOW:
            self._viewer.set_window(CT_WINDOWS.get(choice))
            self._list_windows()

    def follow_windows(self) -> None:
        """Keeps the list true to the views, in which the mouse can set a window too."""
        assert self._viewer.nodes
        for volume in self._viewer.nodes.volumes.values():
            display = volume.GetDisplayNode()
            display.AddObserver("ModifiedEvent", lambda *_: self._list_windows())
        self._list_windows()

    def _show_contrast(self, title: str) -> None:
        self._viewer.choices.contrast = title
        self._viewer.apply_choices()
        self._ui.contrastCombo.setCurrentText(title)
        self._list_windows()

    def _list_windows(self) -> None:
        viewer = self._viewer
        combo = self._ui.windowCombo
        combo.clear()
        has_images = bool(viewer.exhibit and viewer.exhibit.images)
        combo.setEnabled(has_images)
        if not has_images:
            return
        is_ct = viewer.windows.is_ct(viewer.contrast)
        presets = CT_WINDOWS if is_ct else {}
        combo.addItems([_AUTOMATIC_WINDOW, *presets])
        window = viewer.chosen_window()
        if not window:
            return
        for name, preset in presets.items():
            if preset == window:
                combo.setCurrentText(name)
                return
        combo.addItem(_REVIEWERS_WINDOW)
        combo.setCurrentText(_REVIEWERS_WINDOW)
