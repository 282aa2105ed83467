"""The ways to divide a case into scored regions. A protocol picks one by name."""

from .discs import DiscSplitter
from .labels import LabelSplitter
from .split import Splitter
from .thirds import ThirdsSplitter

SPLITTERS: dict[str, type[Splitter]] = {
    "labels": LabelSplitter,
    "discs": DiscSplitter,
    "thirds": ThirdsSplitter,
}
