"""One file as the readers see it."""

from dataclasses import replace
from pathlib import Path

from ChallengeEvalLib.formats.reading import read_image
from ChallengeEvalLib.formats.sources import Source
from ChallengeEvalLib.formats.trees import Folder


def source_of(path):
    path = Path(path).absolute()
    return Source(Folder(path.parent, confined=False), path.name)


def read(path):
    return read_image(source_of(path))


def read_mask(path):
    return read_image(replace(source_of(path), is_mask=True))
