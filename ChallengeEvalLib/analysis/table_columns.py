"""A long table's columns of names, as numbers that NumPy can group by."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.names import fold_name, natural_order
from ..geometry.grid import Array

_INVISIBLE_CATEGORIES = ("Cc", "Cf")
_SPACE_THAT_PARTS_NO_NUMBERS = re.compile(r"(?<!\d) | (?!\d)")


@dataclass(frozen=True, eq=False)
class Names:
    """The name in each row."""

    distinct: list[str]  # in natural order
    codes: Array  # each row's position in those

    @classmethod
    def of(cls, cells: Sequence[str]) -> "Names":
        """All spellings of a name become the most frequent one."""
        usual_by_name = {"": ""}
        usual = {}
        for text, _ in Counter(cells).most_common():
            usual[text] = usual_by_name.setdefault(_as_compared(text), text)
        distinct = sorted(set(usual.values()), key=natural_order)
        positions = {name: position for position, name in enumerate(distinct)}
        return cls(distinct, np.array([positions[usual[text]] for text in cells], int))

    def __getitem__(self, row: int) -> str:
        return self.distinct[self.codes[row]]

    def of_rows(self, rows: Array) -> "Names":
        """Without the names that those rows lack."""
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return Names([self.distinct[code] for code in used], codes)

    def is_among(self, *names: str) -> Array:
        """For each row. `names` are in lower case."""
        return np.array([fold_name(name) in names for name in self.distinct], bool)[self.codes]

    def groups(self) -> dict[str, Array]:
        """The rows of each name."""
        order = np.argsort(self.codes, kind="stable")
        ends = np.cumsum(np.bincount(self.codes))
        return dict(zip(self.distinct, np.split(order, ends[:-1]), strict=True))


def _as_compared(text: str) -> str:
    """Stray spaces and invisible characters make no other name."""
    name = " ".join(fold_name(text).split())
    if not name.isprintable():
        name = "".join(letter for letter in name if unicodedata.category(letter) not in _INVISIBLE_CATEGORIES)
    return _SPACE_THAT_PARTS_NO_NUMBERS.sub("", name)
