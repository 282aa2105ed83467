"""Reads the presets and users' own protocol files."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..base import limits
from ..base.errors import ProtocolError
from ..base.parsing import RecordError, build
from ..metrics.catalogue import check_metric_keys
from .checks import check_protocol
from .migrations import upgrade_protocol
from .protocol import FORMAT_VERSION, Protocol

_PRESET_FOLDER = Path(__file__).parent / "presets"


def preset_names() -> list[str]:
    return sorted(path.stem for path in _PRESET_FOLDER.glob("*.toml"))


def load_protocol(name_or_path: str | Path) -> Protocol:
    """A preset by name, or a TOML file, which may start from a preset with `extends`."""
    path = _preset_path(str(name_or_path)) or Path(name_or_path).expanduser()
    table = _read_table(path)
    if not table:
        raise ProtocolError(f"{path.name}: it is empty. A protocol needs at least one key.")
    version = table.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ProtocolError(f"{path.name}: format version {version} needs a newer ChallengeEval.")
    try:
        table = upgrade_protocol(table)
        if "extends" in table:
            table = _merged(_inherited(path, table.pop("extends")), table)
        protocol = build(Protocol, {"name": path.stem, **table})
    except RecordError as error:
        raise ProtocolError(f"{path.name}: {error}") from None
    return check_protocol(protocol, path.name)


def adjusted(
    protocol: Protocol, metrics: Sequence[str], structures: Sequence[str], label_map: Mapping[str, str | int]
) -> Protocol:
    """With one run's own additions."""
    check_metric_keys(metrics)
    regions = replace(
        protocol.regions,
        structures=tuple(structures) or protocol.regions.structures,
        label_map={**protocol.regions.label_map, **{str(key): value for key, value in label_map.items()}},
    )
    extra = tuple(dict.fromkeys([*protocol.extra_metrics, *metrics]))
    return replace(protocol, regions=regions, extra_metrics=extra)


def _preset_path(name: str) -> Path | None:
    return _PRESET_FOLDER / f"{name.lower()}.toml" if name.lower() in preset_names() else None


def _read_table(path: Path) -> dict[str, Any]:
    try:
        limits.check_count(path.name, path.stat().st_size, limits.MAX_TEXT_BYTES, "bytes")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise ProtocolError(
            f"{path}: {error.strerror}. A protocol is {', '.join(preset_names())} or a TOML file."
        ) from None
    except UnicodeDecodeError:
        raise ProtocolError(f"{path.name}: TOML must be UTF-8 text. Save it with that encoding.") from None
    except (ValueError, RecursionError) as error:
        raise ProtocolError(f"{path.name}: this is not valid TOML: {error}.") from None


def _inherited(path: Path, preset: object) -> dict[str, Any]:
    """A preset's rules without its name and prose, which would not describe the changed protocol."""
    base = _preset_path(str(preset))
    if base is None:
        raise ProtocolError(f"{path.name}: 'extends' must be {' or '.join(preset_names())}, not {preset!r}.")
    return {key: value for key, value in _read_table(base).items() if key not in ("name", "title", "method")}


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merged(base[key], value) if both_tables else value
    return merged
