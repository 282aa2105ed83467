"""The text at the start of a NRRD file."""

from typing import IO

from ..headers import header_lines, parse_numbers
from ..refusals import damaged


class Header:
    """The format's own `field: value` lines, and the `key:=value` lines that a writer may add."""

    def __init__(self, name: str, stream: IO[bytes]) -> None:
        """Reads up to the blank line that ends the header, and no further."""
        self.name = name
        self.fields: dict[str, str] = {}  # without case or spaces: "data file" and "datafile" are one
        self.custom: dict[str, str] = {}
        lines = header_lines(name, stream)
        first_line = next(lines, "")
        if not first_line.startswith("NRRD000"):
            raise damaged(name, "it does not start with a NRRD header")
        for line in lines:
            if not line:
                break
            key, _, value = line.partition(":")
            if value.startswith("="):
                self.custom[key] = value.removeprefix("=")
            elif not key.startswith("#"):
                field = key.lower().replace(" ", "")
                self.fields[field] = value.strip()

    @property
    def data_file_name(self) -> str:
        """As it is written; '' if the voxels follow the header."""
        return self.fields.get("datafile", "")

    def lower_case(self, field: str) -> str:
        """A field's text in lower case; '' if it is lacking."""
        return self.fields.get(field, "").lower()

    def whole_numbers(self, field: str, count: int, default: str = "") -> list[int]:
        """A field's numbers. Raises InputError unless it has exactly `count` whole ones."""
        text = self.fields.get(field, default)
        return parse_numbers(self.name, field, text, kind=int, count=count)
