"""Builds typed dataclasses from parsed TOML or JSON, and says what is wrong where it cannot."""

import dataclasses
import difflib
import functools
import json
import types
from pathlib import Path
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

Built = TypeVar("Built")

_WORDS_FOR_TYPES = {str: "text in quotes", int: "a whole number", float: "a number", bool: "true or false"}
_LARGEST_NUMBER = 1e300  # which also keeps out infinity and NaN

_field_types = functools.cache(get_type_hints)


class RecordError(ValueError):
    """Parsed content that does not fit its dataclass. The message names the key, but not the file."""


def build(kind: type[Built], value: object) -> Built:
    """Makes the dataclass `kind` from a parsed table, or raises RecordError.

    A field may be text, a number, a bool, a Literal of texts, a tuple of one type, a dict, another dataclass,
    or a union of those and None.
    """
    return _convert(kind, value, where="")


def load_if_intact(kind: type[Built], path: Path) -> Built | None:
    """Builds `kind` from a JSON file. None if that is missing or damaged.

    It is for records of finished work, which is simply done again if they are lost.
    """
    try:
        return build(kind, json.loads(path.read_bytes()))
    except (OSError, ValueError):
        return None


def _convert(kind: Any, value: Any, where: str) -> Any:
    """`where` is the dotted path of keys to the value, for messages."""
    origin = get_origin(kind)
    if origin in (Union, types.UnionType):
        return _convert_union(get_args(kind), value, where)
    if not _fits(kind, value):
        raise _wrong_type([kind], value, where)
    if origin is tuple:
        item_kind = get_args(kind)[0]
        return tuple(_convert(item_kind, item, where) for item in value)
    if origin is dict:
        _, item_kind = get_args(kind)
        return {key: _convert(item_kind, item, _join(where, key)) for key, item in value.items()}
    if dataclasses.is_dataclass(kind):
        return _convert_table(kind, value, where)
    if kind is float:
        return float(value)
    return value


def _convert_union(members: tuple[Any, ...], value: Any, where: str) -> Any:
    """Takes the first member that fits."""
    if value is None and types.NoneType in members:
        return None
    kinds = [member for member in members if member is not types.NoneType]
    for kind in kinds:
        if _fits(kind, value):
            return _convert(kind, value, where)
    raise _wrong_type(kinds, value, where)


def _convert_table(kind: Any, table: dict[str, Any], where: str) -> Any:
    field_types = _field_types(kind)
    for key in table:
        if key not in field_types:
            raise _unknown_key(key, list(field_types), where)
    for field in dataclasses.fields(kind):
        if field.name not in table and not _has_default(field):
            raise RecordError(f"{_join(where, field.name)!r} is missing.")
    arguments = {}
    for key, item in table.items():
        arguments[key] = _convert(field_types[key], item, _join(where, key))
    return kind(**arguments)


def _has_default(field: dataclasses.Field[Any]) -> bool:
    return field.default is not dataclasses.MISSING or field.default_factory is not dataclasses.MISSING


def _fits(kind: Any, value: Any) -> bool:
    """Looks only at the value itself, and not at what it holds."""
    origin = get_origin(kind)
    if origin is Literal:
        return isinstance(value, str) and value in get_args(kind)
    if origin is tuple:
        return isinstance(value, list | tuple)
    if origin is dict or dataclasses.is_dataclass(kind):
        return isinstance(value, dict)
    # By exact type, since isinstance would take a bool for a number.
    if kind is float:
        return type(value) in (int, float) and abs(value) < _LARGEST_NUMBER
    return type(value) is kind


def _unknown_key(key: str, known_keys: list[str], where: str) -> RecordError:
    close_keys = difflib.get_close_matches(key.lower(), known_keys, n=1)
    problem = f"unknown key {_join(where, key)!r}"
    if close_keys:
        return RecordError(f"{problem}; did you mean {close_keys[0]!r}?")
    return RecordError(f"{problem}; the keys here are {', '.join(known_keys)}.")


def _wrong_type(kinds: list[Any], value: Any, where: str) -> RecordError:
    wanted = " or ".join(_describe(kind) for kind in kinds)
    return RecordError(f"{where!r} must be {wanted}, not {value!r:.60}.")


def _describe(kind: Any) -> str:
    origin = get_origin(kind)
    if origin is Literal:
        return " or ".join(f'"{choice}"' for choice in get_args(kind))
    if origin is tuple:
        return "a list in [ ]"
    return _WORDS_FOR_TYPES.get(kind, "a table")


def _join(where: str, key: str) -> str:
    if not where:
        return key
    return f"{where}.{key}"
