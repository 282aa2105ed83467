"""Users' names as a plot's labels: short, and still unlike each other."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ..text import printable

_LONGEST = 22
_KEPT_START = 6
_BEFORE_DIFFERENCE = 3


def tick_labels(names: Iterable[str]) -> list[str]:
    """Also without the control characters that XML forbids."""
    whole = [printable(name) for name in names]
    labels = [_shortened(name, whole) for name in whole]
    counts = Counter(labels)
    for position, label in enumerate(labels):
        if counts[label] > 1:
            labels[position] = f"{label} ({position + 1})"
    return labels


def _shortened(name: str, names: Sequence[str]) -> str:
    """Keeps the start, and the place where it first differs from the name that is most like it."""
    if len(name) <= _LONGEST:
        return name
    shared = max((_shared_length(name, other) for other in names if other != name), default=0)
    if shared < _LONGEST - _BEFORE_DIFFERENCE:
        return name[: _LONGEST - 1] + "…"
    room = _LONGEST - _KEPT_START - 1
    rest = name[min(shared - _BEFORE_DIFFERENCE, len(name) - room) :]
    if len(rest) > room:
        rest = rest[: room - 1] + "…"
    return f"{name[:_KEPT_START]}…{rest}"


def _shared_length(name: str, other: str) -> int:
    for position, (own, others) in enumerate(zip(name, other, strict=False)):
        if own != others:
            return position
    return min(len(name), len(other))
