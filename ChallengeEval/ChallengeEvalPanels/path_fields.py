"""Fields for files and folders."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import qt

from ChallengeEvalLib.base.errors import ChallengeEvalError
from ChallengeEvalLib.base.files import existing_path

from . import settings
from .context import PanelContext


class PathField:
    """Slicer's path picker `NAMEPath`, with its history, and the File and Folder buttons beside it."""

    def __init__(self, context: PanelContext, name: str, chosen: Callable[[], object] | None = None) -> None:
        """`chosen` is called when a path has been picked in a dialog."""
        self._name = name
        self._chosen = chosen
        self._parent = context.widget
        self._picker = getattr(context.ui, f"{name}Path")
        self._picker.settingKey = f"ChallengeEval/{name}"
        self.set(self.last_used)  # the history's latest entry may have been cleared since
        self._connect_buttons(context)

    @property
    def text(self) -> str:
        """The path as it is typed, without the quotes that Windows puts around a copied one."""
        return str(self._picker.currentPath).strip().strip('"')

    @property
    def last_used(self) -> str:
        return settings.recall(f"{self._name}Path")

    @property
    def is_changed(self) -> bool:
        return self.text != self.last_used

    def is_left_over(self, since: "PathField") -> bool:
        """Whether it still holds what was chosen for another path in the field `since`."""
        return bool(self.text) and since.is_changed and not self.is_changed

    def set(self, path: Path | str | None) -> None:
        self._picker.currentPath = str(path or "")

    def optional(self) -> Path | None:
        """The path, which must exist. None if the field is empty."""
        return existing_path(self.text) if self.text else None

    def required(self, what: str) -> Path:
        """The path, which must exist. If the field is empty, the error asks for `what`."""
        if not self.text:
            raise ChallengeEvalError(f"Choose {what} first.")
        return existing_path(self.text)

    def remember(self) -> None:
        self._picker.addCurrentPathToHistory()
        settings.remember(f"{self._name}Path", self.text)

    def _connect_buttons(self, context: PanelContext) -> None:
        file_button = getattr(context.ui, f"{self._name}FileButton", None)
        if file_button:
            _set_icon(file_button, qt.QStyle.SP_FileIcon)
            context.on_click(file_button, lambda: self._browse(qt.QFileDialog.getOpenFileName))
        folder_button = getattr(context.ui, f"{self._name}FolderButton")
        _set_icon(folder_button, qt.QStyle.SP_DirOpenIcon)
        context.on_click(folder_button, lambda: self._browse(qt.QFileDialog.getExistingDirectory))

    def _browse(self, dialog: Callable[..., str]) -> None:
        path = dialog(self._parent, "Choose", self.text)
        if not path:
            return
        self.set(path)
        if self._chosen:
            self._chosen()


def ask_export_folder(parent: Any, title: str) -> Path | None:
    """Asks for a folder, starting at the last one. None if the dialog is cancelled."""
    chosen = qt.QFileDialog.getExistingDirectory(parent, title, settings.recall("exportFolder"))
    if not chosen:
        return None
    settings.remember("exportFolder", chosen)
    return Path(chosen)


def _set_icon(button: Any, standard_icon: Any) -> None:
    button.setIcon(button.style().standardIcon(standard_icon))
