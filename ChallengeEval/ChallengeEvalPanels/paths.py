"""Fields for files and folders."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import qt

from ChallengeEvalLib.base.errors import ChallengeEvalError
from ChallengeEvalLib.base.files import existing_path

from . import settings
from .context import PanelContext

IMAGES_EMPTIED = "Images was emptied: it was chosen for other masks. Choose it again if it fits."


class PathField:
    """Slicer's path picker `NAMEPath`, with its history, and the File and Folder buttons beside it."""

    def __init__(self, context: PanelContext, name: str, chosen: Callable[[], object] | None = None) -> None:
        self._name, self._chosen, self._parent = name, chosen, context.widget
        self._picker = getattr(context.ui, f"{name}Path")
        self._picker.settingKey = f"ChallengeEval/{name}"
        self.set(self.last_used)  # the history's latest entry may have been cleared since
        if button := getattr(context.ui, f"{name}FileButton", None):
            button.setIcon(button.style().standardIcon(qt.QStyle.SP_FileIcon))
            context.on_click(button, lambda: self._browse(qt.QFileDialog.getOpenFileName))
        button = getattr(context.ui, f"{name}FolderButton")
        button.setIcon(button.style().standardIcon(qt.QStyle.SP_DirOpenIcon))
        context.on_click(button, lambda: self._browse(qt.QFileDialog.getExistingDirectory))

    @property
    def text(self) -> str:
        """Windows puts quotes around a copied path."""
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
        return existing_path(self.text) if self.text else None

    def required(self, what: str) -> Path:
        if not self.text:
            raise ChallengeEvalError(f"Choose {what} first.")
        return existing_path(self.text)

    def remember(self) -> None:
        self._picker.addCurrentPathToHistory()
        settings.remember(f"{self._name}Path", self.text)

    def _browse(self, dialog: Callable[..., str]) -> None:
        if path := dialog(self._parent, "Choose", self.text):
            self.set(path)
            if self._chosen:
                self._chosen()


def ask_export_folder(parent: Any, title: str) -> Path | None:
    chosen = qt.QFileDialog.getExistingDirectory(parent, title, settings.recall("exportFolder"))
    if not chosen:
        return None
    settings.remember("exportFolder", chosen)
    return Path(chosen)
