"""Reads the presets and users' own protocol files."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from ..base import limits
from ..base.errors import ProtocolError
from ..base.names import fold_name
from ..base.parsing import RecordError, build
from ..metrics.catalogue import check_metric_keys
from .acceptance import check_regions_come_first, limited_metrics, region_name_problems
from .checks import check_protocol
from .migrations import upgrade_protocol
from .protocol import FOREGROUND, FORMAT_VERSION, Feedback, NamedRegion, Protocol, RegionRules

_PRESET_FOLDER = Path(__file__).parent / "presets"
_NOT_INHERITED = ("name", "title", "method")  # they would not describe the changed protocol


def preset_names() -> list[str]:
    """The names of the protocols that come with the program, in alphabetical order."""
    return sorted(path.stem for path in _PRESET_FOLDER.glob("*.toml"))


def load_protocol(name_or_path: str | Path) -> Protocol:
    """Loads and checks a preset by its name, or a TOML file, which may start from a preset with `extends`."""
    path = _preset_path(str(name_or_path))
    if path is None:
        path = Path(name_or_path).expanduser()
    table = _read_table(path)
    if not table:
        raise ProtocolError(f"{path.name}: it is empty. A protocol needs at least one key.")
    version = table.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ProtocolError(f"{path.name}: format version {version} needs a newer ChallengeEval.")
    try:
        table = upgrade_protocol(table)
        if "extends" in table:
            inherited = _inherit(table.pop("extends"), path.name)
            table = _merge(inherited, table)
        check_regions_come_first(table.get("limits"))
        protocol = build(Protocol, {"name": path.stem, **table})
    except RecordError as error:
        raise ProtocolError(f"{path.name}: {error}") from None
    protocol = check_protocol(_with_limited_metrics(_with_one_region_of_instances(protocol)), path.name)
    _check_limited_regions(protocol, path.name)
    return protocol


def _with_limited_metrics(protocol: Protocol) -> Protocol:
    """A metric with a limit is measured and shown, whether or not the file lists it."""
    listed = {*protocol.metrics, *protocol.extra_metrics}
    unlisted = [key for key in limited_metrics(protocol.limits) if key not in listed]
    return replace(protocol, extra_metrics=(*protocol.extra_metrics, *unlisted))


def _check_limited_regions(protocol: Protocol, file_name: str) -> None:
    """Only in the file, since a run may score fewer regions. Labels are known only after the run."""
    names = [region.name for region in protocol.stated_regions]
    if names and (problem := next(region_name_problems(protocol.limits, names), None)):
        raise ProtocolError(f"{file_name}: {problem}")


def _with_one_region_of_instances(protocol: Protocol) -> Protocol:
    """The numbers of instances need not agree, so they must not each become a region."""
    has_instances = protocol.lesions is not None and protocol.lesions.kind == "instances"
    if not has_instances or protocol.regions.named or protocol.regions.split != "labels":
        return protocol
    named = {FOREGROUND: NamedRegion(labels="all")}
    return replace(protocol, regions=replace(protocol.regions, named=named))


def protocol_for_run(
    protocol: str | Path | Protocol,
    *,
    metrics: Sequence[str],
    structures: Sequence[str],
    label_map: Mapping[str, str | int] | None,
    regions: Mapping[str, Sequence[str | int]] | None,
    binary: bool,
    feedback: str | None = None,
) -> Protocol:
    """A protocol, or its name or path, with one run's options."""
    if not isinstance(protocol, Protocol):
        protocol = load_protocol(protocol)
    protocol = with_feedback(protocol, feedback)
    protocol = with_regions(protocol, regions or {}, binary)
    return add_run_options(protocol, metrics, structures, label_map or {})


def add_run_options(
    protocol: Protocol, metrics: Sequence[str], structures: Sequence[str], label_map: Mapping[str, str | int]
) -> Protocol:
    """The protocol with one run's own options.

    `metrics` are recorded as well, but never scored. `structures` replace the protocol's, if there are any,
    or choose among its named regions.
    `label_map` adds to the protocol's, and wins where both name a label.
    """
    # A lone name would otherwise be read letter by letter, and "12" as the labels 1 and 2.
    if metrics and isinstance(metrics, str):
        metrics = [metrics]
    if structures and isinstance(structures, str):
        structures = [structures]
    check_metric_keys(metrics)
    all_labels = dict(protocol.regions.label_map)
    for label, target in label_map.items():
        all_labels[str(label)] = target
    regions = replace(protocol.regions, label_map=all_labels)
    if structures:
        regions = _with_structures(regions, structures)
    extra_metrics = tuple(dict.fromkeys([*protocol.extra_metrics, *metrics]))
    protocol = replace(protocol, regions=regions, extra_metrics=extra_metrics)
    if structures and regions.named:
        return check_protocol(_without_stale_tie_break(protocol), "--structures")
    return protocol


def _without_stale_tie_break(protocol: Protocol) -> Protocol:
    """A region that this run does not score can break no tie."""
    tie_break = protocol.ranking.tie_break
    if tie_break and tie_break.region and tie_break.region not in protocol.regions.named:
        return replace(protocol, ranking=replace(protocol.ranking, tie_break=None))
    return protocol


def _with_structures(rules: RegionRules, structures: Sequence[str]) -> RegionRules:
    wanted = set(map(fold_name, structures))
    chosen = {name: region for name, region in rules.named.items() if fold_name(name) in wanted}
    if len(chosen) < len(wanted):
        return replace(rules, structures=tuple(structures))
    return _with_named(rules, chosen)


def _with_named(rules: RegionRules, named: dict[str, NamedRegion]) -> RegionRules:
    """The structures to score stay only where they say what "all" is."""
    has_all = any(region.labels == "all" for region in named.values())
    return replace(rules, named=named, structures=rules.structures if has_all else ())


def with_regions(protocol: Protocol, regions: Mapping[str, Sequence[str | int]], binary: bool) -> Protocol:
    """The protocol with one run's own regions, or with all labels as one. Without either it keeps its own."""
    if binary and regions:
        raise ProtocolError("--binary makes one region of all labels, so it cannot go with --region.")
    named = {}
    for name, labels in regions.items():
        own = protocol.regions.named.get(name)
        listed = [labels] if isinstance(labels, str | int) else labels
        named[name] = NamedRegion(
            labels=tuple(map(str, listed)), tolerance_mm=own.tolerance_mm if own else None
        )
    if binary:
        named = {FOREGROUND: NamedRegion(labels="all")}
    if not named:
        return protocol
    changed = replace(protocol, regions=_with_named(protocol.regions, named))
    return check_protocol(_without_stale_tie_break(changed), "--binary" if binary else "--region")


def with_feedback(protocol: Protocol, feedback: str | None) -> Protocol:
    """The protocol with that choice of what entrants are told. None keeps its own."""
    if feedback is None:
        return protocol
    for choice in get_args(Feedback):
        if feedback == choice:
            return replace(protocol, feedback=choice)
    raise ProtocolError(f"--feedback must be {' or '.join(get_args(Feedback))}, not {feedback!r}.")


def _preset_path(name: str) -> Path | None:
    name = name.lower()
    if name not in preset_names():
        return None
    return _PRESET_FOLDER / f"{name}.toml"


def _read_table(path: Path) -> dict[str, Any]:
    try:
        limits.check_count(path.name, path.stat().st_size, limits.MAX_TEXT_BYTES, "bytes")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        presets = ", ".join(preset_names())
        raise ProtocolError(f"{path}: {error.strerror}. A protocol is {presets} or a TOML file.") from None
    except UnicodeDecodeError:
        raise ProtocolError(f"{path.name}: TOML must be UTF-8 text. Save it with that encoding.") from None
    except (ValueError, RecursionError) as error:
        raise ProtocolError(f"{path.name}: this is not valid TOML: {error}.") from None


def _inherit(preset: object, file_name: str) -> dict[str, Any]:
    """The rules of the preset that a file extends."""
    path = _preset_path(str(preset))
    if path is None:
        raise ProtocolError(f"{file_name}: 'extends' must be {' or '.join(preset_names())}, not {preset!r}.")
    table = _read_table(path)
    for key in _NOT_INHERITED:
        table.pop(key, None)
    return table


def _merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Tables are merged key by key. Any other value, also a list, replaces the base's."""
    merged = dict(base)
    for key, value in changes.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            merged[key] = _merge(base[key], value)
        else:
            merged[key] = value
    return merged
