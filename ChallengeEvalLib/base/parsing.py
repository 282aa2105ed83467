"""Builds typed dataclasses from parsed TOML or JSON, and says what is wrong where it cannot."""

import dataclasses
import difflib
import functools
import json
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

Built = TypeVar("Built")

_WORDS_FOR_TYPES = {str: "text in quotes", int: "a whole number", float: "a number", bool: "true or false"}
_LARGEST_NUMBER = 1e300  # which also keeps out infinity and NaN


class RecordError(ValueError):
    """Parsed content that does not fit its dataclass. The message names the key, but not the file."""


@dataclasses.dataclass(frozen=True)
class _Rule:
    """How values of one type are taken. It is worked out once, since a record has many thousands of them."""

    fits: Callable[[Any], bool]  # looks only at the value itself, and not at what it holds
    words: str  # for what fits
    convert: Callable[[Any, str], Any] | None = None  # for a value that fits; None if it stays as it is

    def apply(self, value: Any, where: str) -> Any:
        """`where` is the dotted path of keys to the value, for messages."""
        if not self.fits(value):
            raise RecordError(f"{where!r} must be {self.words}, not {value!r:.60}.")
        return self.convert(value, where) if self.convert else value


def build(kind: type[Built], value: object) -> Built:
    """Makes the dataclass `kind` from a parsed table, or raises RecordError.

    A field may be text, a number, a bool, a Literal of texts, a tuple of one type, a dict, another dataclass,
    or a union of those and None.
    """
    return _rule_for(kind).apply(value, where="")


def load_if_intact(kind: type[Built], path: Path) -> Built | None:
    """Builds `kind` from a JSON file. None if that is missing or damaged.

    It is for records of finished work, which is simply done again if they are lost.
    """
    try:
        return build(kind, json.loads(path.read_bytes()))
    except (OSError, ValueError):
        return None


def _rule_for(kind: Any) -> _Rule:
    origin = get_origin(kind)
    members = get_args(kind)
    if origin in (Union, types.UnionType):
        return _union_rule(members)
    if origin is Literal:
        words = " or ".join(f'"{choice}"' for choice in members)
        return _Rule(lambda value: isinstance(value, str) and value in members, words)
    if origin is tuple:
        convert = functools.partial(_convert_list, _rule_for(members[0]))
        return _Rule(lambda value: isinstance(value, list | tuple), "a list in [ ]", convert)
    if origin is dict:
        return _Rule(_is_table, "a table", functools.partial(_convert_dict, _rule_for(members[1])))
    if dataclasses.is_dataclass(kind):
        return _Rule(_is_table, "a table", functools.partial(_convert_table, kind))
    # By exact type, since isinstance would take a bool for a number.
    if kind is float:
        return _Rule(_is_number, _WORDS_FOR_TYPES[float], lambda value, _where: float(value))
    return _Rule(lambda value: type(value) is kind, _WORDS_FOR_TYPES.get(kind, "a table"))


def _union_rule(members: tuple[Any, ...]) -> _Rule:
    """Takes the first member that fits."""
    rules = [_rule_for(member) for member in members if member is not types.NoneType]
    may_be_none = types.NoneType in members

    def first_fitting(value: Any) -> _Rule | None:
        for rule in rules:
            if rule.fits(value):
                return rule
        return None

    def fits(value: Any) -> bool:
        return may_be_none if value is None else first_fitting(value) is not None

    def convert(value: Any, where: str) -> Any:
        rule = first_fitting(value)
        return rule.convert(value, where) if rule and rule.convert else value

    return _Rule(fits, " or ".join(rule.words for rule in rules), convert)


def _convert_list(rule: _Rule, items: list[Any], where: str) -> tuple[Any, ...]:
    return tuple([rule.apply(item, where) for item in items])


def _convert_dict(rule: _Rule, table: dict[str, Any], where: str) -> dict[str, Any]:
    return {key: rule.apply(item, _join(where, key)) for key, item in table.items()}


def _convert_table(kind: Any, table: dict[str, Any], where: str) -> Any:
    rules, required = _fields_of(kind)
    for key in table:
        if key not in rules:
            raise _unknown_key(key, list(rules), where)
    for name in required:
        if name not in table:
            raise RecordError(f"{_join(where, name)!r} is missing.")
    arguments = {}
    for key, item in table.items():
        arguments[key] = rules[key].apply(item, _join(where, key))
    return kind(**arguments)


@functools.cache
def _fields_of(kind: Any) -> tuple[dict[str, _Rule], list[str]]:
    """Each field's rule, and the fields that have no default."""
    rules = {name: _rule_for(field_type) for name, field_type in get_type_hints(kind).items()}
    return rules, [field.name for field in dataclasses.fields(kind) if not _has_default(field)]


def _has_default(field: dataclasses.Field[Any]) -> bool:
    return field.default is not dataclasses.MISSING or field.default_factory is not dataclasses.MISSING


def _is_table(value: Any) -> bool:
    return isinstance(value, dict)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < _LARGEST_NUMBER


def _unknown_key(key: str, known_keys: list[str], where: str) -> RecordError:
    close_keys = difflib.get_close_matches(key.lower(), known_keys, n=1)
    problem = f"unknown key {_join(where, key)!r}"
    if close_keys:
        return RecordError(f"{problem}; did you mean {close_keys[0]!r}?")
    return RecordError(f"{problem}; the keys here are {', '.join(known_keys)}.")


def _join(where: str, key: str) -> str:
    if not where:
        return key
    return f"{where}.{key}"
