"""What the panel remembers from one start of Slicer to the next."""

import contextlib
from collections.abc import Iterator

import qt

_PREFIX = "ChallengeEval/"


def remember(name: str, value: str) -> None:
    qt.QSettings().setValue(_PREFIX + name, value)


def recall(name: str, default: str = "") -> str:
    return str(qt.QSettings().value(_PREFIX + name, default))


@contextlib.contextmanager
def kept() -> Iterator[None]:
    """Whatever is remembered inside this block is forgotten after it, the pickers' histories included."""
    store = qt.QSettings()
    before = {key: store.value(key) for key in store.allKeys() if _PREFIX in key}
    try:
        yield
    finally:
        for key in store.allKeys():
            if key in before:
                store.setValue(key, before[key])
            elif _PREFIX in key:
                store.remove(key)
