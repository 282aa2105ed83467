"""Builds typed dataclasses from parsed TOML or JSON, and says what is wrong where it cannot."""

import dataclasses
import difflib
import functools
import json
import types
from pathlib import Path
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

T = TypeVar("T")

_KINDS = {str: "text in quotes", int: "a whole number", float: "a number", bool: "true or false"}
_hints = functools.cache(get_type_hints)


class RecordError(ValueError):
    pass


def build(kind: type[T], value: object, where: str = "") -> T:
    return _convert(kind, value, where)


def load_if_intact(kind: type[T], path: Path) -> T | None:
    """For records of finished work, which is simply done again if they are lost."""
    try:
        return build(kind, json.loads(path.read_bytes()))
    except (OSError, ValueError):
        return None


def _convert(kind: Any, value: Any, where: str) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, types.UnionType):
        if value is None and types.NoneType in arguments:
            return None
        options = [option for option in arguments if option is not types.NoneType]
        matching = [option for option in options if _fits(option, value)]
        if not matching:
            raise _wrong(options, value, where)
        return _convert(matching[0], value, where)
    if not _fits(kind, value):
        raise _wrong([kind], value, where)
    if origin is tuple:
        return tuple(_convert(arguments[0], item, where) for item in value)
    if origin is dict:
        return {key: _convert(arguments[1], item, _join(where, key)) for key, item in value.items()}
    if dataclasses.is_dataclass(kind):
        return _dataclass(kind, value, where)
    return float(value) if kind is float else value


def _dataclass(kind: Any, table: dict[str, Any], where: str) -> Any:
    hints = _hints(kind)
    for key in table:
        if key not in hints:
            close = difflib.get_close_matches(key.lower(), hints, n=1)
            hint = f"did you mean {close[0]!r}?" if close else f"the keys here are {', '.join(hints)}."
            raise RecordError(f"unknown key {_join(where, key)!r}; {hint}")
    for field in dataclasses.fields(kind):
        if field.name not in table and field.default is field.default_factory is dataclasses.MISSING:
            raise RecordError(f"{_join(where, field.name)!r} is missing.")
    return kind(**{key: _convert(hints[key], item, _join(where, key)) for key, item in table.items()})


def _fits(kind: Any, value: Any) -> bool:
    origin = get_origin(kind)
    if origin is Literal:
        return isinstance(value, str) and value in get_args(kind)
    if origin is tuple:
        return isinstance(value, list | tuple)
    if origin is dict or dataclasses.is_dataclass(kind):
        return isinstance(value, dict)
    if kind is float:
        return type(value) in (int, float) and abs(value) < 1e300
    return type(value) is kind


def _describe(kind: Any) -> str:
    if get_origin(kind) is Literal:
        return " or ".join(f'"{choice}"' for choice in get_args(kind))
    return "a list in [ ]" if get_origin(kind) is tuple else _KINDS.get(kind, "a table")


def _wrong(kinds: list[Any], value: Any, where: str) -> RecordError:
    return RecordError(f"{where!r} must be {' or '.join(map(_describe, kinds))}, not {value!r:.60}.")


def _join(where: str, key: str) -> str:
    return f"{where}.{key}" if where else key
