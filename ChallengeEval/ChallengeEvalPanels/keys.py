"""Single keys that press the panel's buttons."""

import functools
from typing import Any

import qt
import slicer

from . import desktop


class Keys:
    """They work wherever the focus is, except that a text field keeps what is typed into it."""

    def __init__(self, panel: Any) -> None:
        self._panel = panel
        self._buttons: dict[str, list[Any]] = {}
        self.shortcuts: dict[str, Any] = {}
        self._keypad = _KeypadFilter()

    def bind(self, key: str, button: Any) -> None:
        """Lets the key press the button. If buttons in several tabs share it, it presses the one on show."""
        self._buttons.setdefault(key, []).append(button)
        if key not in self.shortcuts:
            shortcut = qt.QShortcut(slicer.util.mainWindow())
            self.shortcuts[key] = shortcut
            shortcut.setKey(qt.QKeySequence(key))
            shortcut.setAutoRepeat(False)
            shortcut.setEnabled(False)
            shortcut.connect("activated()", functools.partial(self._press, key))

    def set_enabled(self, is_enabled: bool) -> None:
        for shortcut in self.shortcuts.values():
            shortcut.setEnabled(is_enabled)
        if is_enabled:
            slicer.util.mainWindow().installEventFilter(self._keypad)
        else:
            slicer.util.mainWindow().removeEventFilter(self._keypad)

    def remove(self) -> None:
        self.set_enabled(False)
        for shortcut in self.shortcuts.values():
            shortcut.deleteLater()
        self.shortcuts.clear()

    def _press(self, key: str) -> None:
        for button in self._buttons[key]:
            if button.isVisibleTo(self._panel):
                button.click()
                return


class _KeypadFilter(qt.QObject):
    """In the 3D view the keypad turns the camera, so there its digits are no verdicts."""

    def eventFilter(self, watched: Any, event: Any) -> bool:
        if event.type() != qt.QEvent.ShortcutOverride:
            return False
        is_on_keypad = int(event.modifiers()) & qt.Qt.KeypadModifier
        if is_on_keypad and desktop.is_in_three_d_view():
            event.accept()
            return True
        return False
