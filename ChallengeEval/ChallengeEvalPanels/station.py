"""What the tabs share: the widgets, the viewer, and one place where mistakes become messages."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import qt
import slicer

from ChallengeEvalLib.errors import ChallengeEvalError
from ChallengeEvalLib.io.listing import existing_path
from ChallengeEvalLib.scene.viewer import Viewer

from . import desktop

ALERT_HEX = "#d9600a"


class Station:
    def __init__(self, ui_file: Path) -> None:
        self.widget = slicer.util.loadUI(str(ui_file))
        self.ui = slicer.util.childWidgetVariables(self.widget)
        self.scene = slicer.mrmlScene
        self.viewer = Viewer(self.scene, desktop.arrange)
        self.shortcuts: dict[str, Any] = {}
        self.say("")

    def guarded(self, action: Callable[[], object]) -> Callable[[], None]:
        def run() -> None:
            try:
                action()
            except (ChallengeEvalError, OSError) as error:
                self.say(str(error), is_alert=True)

        return run

    def on(self, widget: Any, signal: str, action: Callable[[], object]) -> None:
        widget.connect(signal, self.guarded(action))

    def on_click(self, button: Any, action: Callable[[], object], key: str = "") -> None:
        self.on(button, "clicked()", action)
        if key:
            self.shortcuts[key] = desktop.shortcut(
                key, lambda: button.click() if button.isVisibleTo(self.widget) else None
            )

    def on_row(self, table: Any, action: Callable[[int], object]) -> None:
        self.on(table, "cellClicked(int,int)", lambda: action(table.currentRow()))

    def add_browser(self, name: str, chosen: Callable[[], object] = lambda: None) -> None:
        """Connects the File and Folder buttons of the path field `name`."""
        field = getattr(self.ui, f"{name}Edit")

        def browse(dialog: Callable[..., str]) -> None:
            if path := dialog(self.widget, "Choose", field.text):
                field.setText(path)
                chosen()

        if button := getattr(self.ui, f"{name}FileButton", None):
            self.on_click(button, lambda: browse(qt.QFileDialog.getOpenFileName))
        self.on_click(
            getattr(self.ui, f"{name}FolderButton"), lambda: browse(qt.QFileDialog.getExistingDirectory)
        )

    def path(self, name: str) -> Path | None:
        """Windows puts quotes around a copied path."""
        text = getattr(self.ui, f"{name}Edit").text.strip().strip('"')
        return existing_path(text) if text else None

    def required_path(self, name: str, what: str) -> Path:
        if path := self.path(name):
            return path
        raise ChallengeEvalError(f"Choose {what} first.")

    def ask_folder(self, title: str) -> Path | None:
        chosen = qt.QFileDialog.getExistingDirectory(self.widget, title)
        return Path(chosen) if chosen else None

    def say(self, text: str, is_alert: bool = False) -> None:
        self.ui.messageLabel.setText(text)
        self.ui.messageLabel.setStyleSheet(f"color: {ALERT_HEX}; font-weight: bold" if is_alert else "")
        self.ui.messageLabel.setVisible(bool(text))


def fill_table(
    table: Any, headings: Sequence[str], rows: Sequence[Sequence[str]], most_rows: int = 8
) -> None:
    """The table becomes as high as its rows, and scrolls beyond `most_rows`."""
    table.clear()
    table.setColumnCount(len(headings))
    table.setHorizontalHeaderLabels(list(headings))
    table.setRowCount(len(rows))
    for row, cells in enumerate(rows):
        for column, text in enumerate(cells):
            table.setItem(row, column, qt.QTableWidgetItem(text))
    table.resizeColumnsToContents()
    for column in range(len(headings) - 1):
        table.setColumnWidth(column, table.columnWidth(column) + 8)
    table.horizontalHeader().setDefaultAlignment(qt.Qt.AlignLeft)
    row_height = table.verticalHeader().defaultSectionSize
    table.setFixedHeight(
        table.horizontalHeader().sizeHint.height() + row_height * min(len(rows), most_rows) + 18
    )
    table.setVisible(bool(rows))


def fill_checklist(widget: Any, titles: Sequence[str], checked: Sequence[bool]) -> None:
    was_blocked = widget.blockSignals(True)
    widget.clear()
    for title, is_checked in zip(titles, checked, strict=True):
        item = qt.QListWidgetItem(title)
        item.setCheckState(qt.Qt.Checked if is_checked else qt.Qt.Unchecked)
        widget.addItem(item)
    widget.blockSignals(was_blocked)


def checked_rows(widget: Any) -> list[int]:
    return [row for row in range(widget.count) if widget.item(row).checkState() == qt.Qt.Checked]
