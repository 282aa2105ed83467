"""How the names of cases, teams and structures are compared, sorted and listed."""

import re
import unicodedata
from collections.abc import Sequence


def fold_name(name: object) -> str:
    """A name as it is compared: letter case, outer spaces and how letters are encoded do not matter."""
    return unicodedata.normalize("NFKC", str(name)).strip().casefold()


def natural_order(name: str) -> tuple[list[tuple[int, str]], str]:
    """A key that sorts Case2 before Case10."""
    key = []
    for position, part in enumerate(re.split(r"([0-9]+)", fold_name(name))):
        is_number = position % 2 == 1
        if is_number:
            digits = part.lstrip("0")  # compared as text, since int() refuses very long numbers
            key.append((len(digits), digits))
        else:
            key.append((0, part))
    return key, name


def first_names(names: Sequence[str], most: int) -> str:
    """Lists the names for a message, as in "a, b and 3 more"."""
    shown = ", ".join(names[:most])
    if len(names) > most:
        return f"{shown} and {len(names) - most} more"
    return shown


def joined(words: Sequence[str]) -> str:
    """As in "a, b and c"."""
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def ordinal(number: int) -> str:
    """As in "2nd" and "11th"."""
    if number % 100 in (11, 12, 13):
        return f"{number}th"
    endings = {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"


def counted(number: int, noun: str) -> str:
    """A number with its noun, as in "1 case" and "2 cases"."""
    if number == 1:
        return f"1 {noun}"
    return f"{number} {noun}s"
