"""What the panel remembers from one start of Slicer to the next."""

import contextlib
from collections.abc import Iterator

import qt


def remember(name: str, value: str) -> None:
    qt.QSettings().setValue(f"ChallengeEval/{name}", value)


def recall(name: str, default: str = "") -> str:
    return str(qt.QSettings().value(f"ChallengeEval/{name}", default))


@contextlib.contextmanager
def kept() -> Iterator[None]:
    """Whatever is remembered inside this block is forgotten after it, the pickers' histories included."""
    store = qt.QSettings()
    before = {key: store.value(key) for key in store.allKeys() if "ChallengeEval/" in key}
    try:
        yield
    finally:
        for key in store.allKeys():
            if key in before:
                store.setValue(key, before[key])
            elif "ChallengeEval/" in key:
                store.remove(key)
