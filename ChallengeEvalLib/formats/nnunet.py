"""The label and channel names in an nnU-Net `dataset.json`, of version 1 or 2."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

from ..base import limits
from ..base.errors import InputError
from ..base.findings import Code
from ..geometry.segmentation import Segment
from ..geometry.stored import StoredImage
from .sources import Source, damaged

FILE_NAME = "dataset.json"


@dataclass(frozen=True)
class Dataset:
    labels: dict[str, tuple[int, ...]] = field(default_factory=dict)  # a region may have several values
    channels: dict[str, str] = field(default_factory=dict)  # by file suffix, such as 0000
    ignore_label: int | None = None

    def name(self, stored: StoredImage) -> StoredImage:
        """A label map under this data set's names, unless it has its own."""
        if stored.legend or len(stored.layers) != 1:
            return stored
        if self.ignore_label is not None and (stored.layers[0].voxels == self.ignore_label).any():
            raise InputError(
                Code.LABELS_AMBIGUOUS,
                f"{stored.name}: it uses nnU-Net's ignore label, so parts of it are unknown and it has no "
                "true boundary. Score against complete masks.",
            )
        legend = tuple(Segment(0, value, name) for name, values in self.labels.items() for value in values)
        return replace(stored, legend=legend)


def read_dataset(source: Source) -> Dataset:
    with source.open() as stream:
        limits.check_count(source.name, source.tree.size(source.name), limits.MAX_TEXT_BYTES, "bytes")
        text = stream.read()
    try:
        return _dataset(json.loads(text))
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise damaged(source.name, f"it is not an nnU-Net data set description ({error})") from None


def _dataset(content: Any) -> Dataset:
    labels = dict(content.get("labels", {}))
    ignore = labels.pop("ignore", None)
    named: dict[str, tuple[int, ...]] = {}
    for key, value in labels.items():
        is_version_1 = key.isdecimal() and isinstance(value, str)
        name, numbers = (value, key) if is_version_1 else (key, value)
        numbers = numbers if isinstance(numbers, list) else [numbers]
        if values := tuple(int(number) for number in numbers if int(number)):
            named[name.strip()] = named.get(name.strip(), ()) + values
    channels = content.get("channel_names") or content.get("modality") or {}
    return Dataset(
        named,
        {f"{int(index):04d}": str(name) for index, name in channels.items()},
        None if ignore is None else int(ignore),
    )
