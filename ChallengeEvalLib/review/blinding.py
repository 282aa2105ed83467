"""What a blinded reviewer is told of a case's problems. A finding's own message names files and teams."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..base.errors import ChallengeEvalError, InputError
from ..base.findings import Code, Finding

# These say that the review is set up wrongly, and nothing of how good the prediction is.
_NAMELESS_MESSAGES = {
    Code.SOFT_MAP.key: "A file is a soft map or an image and not a mask. Give --threshold.",
    Code.THRESHOLD_EMPTIED.key: "The threshold leaves nothing of a soft map. Check --threshold.",
    Code.LABELS_AMBIGUOUS.key: "It is not clear which label is which structure. Say so with --label-map.",
    Code.STRUCTURE_UNKNOWN.key: "A predicted structure has a name that the reference does not use.",
    Code.IMAGE_NEEDED.key: "Contours need the images that they were drawn on. Give them with --images.",
    Code.IMAGE_UNUSABLE.key: "An image cannot be read, or lies elsewhere than the masks.",
    Code.FILE_CHANGED.key: "A file has changed since it was scored, and is shown as it is now.",
}


def blinded_findings(findings: Iterable[Finding]) -> list[Finding]:
    """The errors and the faults of the setup, in words that name no file."""
    shown = []
    for finding in findings:
        if finding.severity == "error" or finding.code in _NAMELESS_MESSAGES:
            shown.append(replace(finding, message=_nameless_message(finding)))
    return list(dict.fromkeys(shown))


@contextlib.contextmanager
def hiding_file_names(is_blind: bool) -> Iterator[None]:
    """In a blinded review, an error in this block gives its cause without the file's name."""
    try:
        yield
    except (ChallengeEvalError, OSError) as error:
        if is_blind:
            raise ChallengeEvalError(_nameless_cause(error)) from error
        raise


def _nameless_cause(error: ChallengeEvalError | OSError) -> str:
    if isinstance(error, InputError):
        return _nameless_message(error.finding)
    if isinstance(error, OSError):
        return f"The review folder cannot be used: {error.strerror}."
    return "A file in the review folder cannot be read or written."


def _nameless_message(finding: Finding) -> str:
    return _NAMELESS_MESSAGES.get(finding.code, f"A file cannot be used ({finding.code}).")
