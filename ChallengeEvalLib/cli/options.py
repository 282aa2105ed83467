"""Options that several commands share."""

import argparse
from collections.abc import Callable
from pathlib import Path


def add_protocol(parser: argparse.ArgumentParser, default: str | None = "labels") -> None:
    text = "labels, ivdm3seg, promise12 or a TOML file" + " (default: %(default)s)" * bool(default)
    parser.add_argument("--protocol", default=default, required=not default, metavar="NAME", help=text)


def add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder to write to")


def add_no_report(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-report", action="store_true", help="leave out the HTML and the figures")


def add_reading_rules(add: Callable[..., object]) -> None:
    add("--threshold", type=float, metavar="T", help="a soft map's foreground is every value above T")
    add("--strict", action="store_true", help="a file that breaks the protocol's format rules is invalid")


def comma_list(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def named_path(text: str) -> tuple[str, str]:
    """TEAM=PATH, or a path alone. Either may hold an equals sign, so what exists decides."""
    if "=" not in text or Path(text).expanduser().exists():
        return "", text
    cuts = [(text[:at], text[at + 1 :]) for at, letter in enumerate(text) if letter == "="]
    return next((cut for cut in cuts if Path(cut[1]).expanduser().exists()), cuts[0])
