"""The errors that several readers raise, so that each has one wording."""

from ..base.errors import InputError
from ..base.findings import Code


def damaged(name: str, cause: str) -> InputError:
    """For a file that is not what its format says it must be."""
    message = f"{name}: it cannot be read: {cause.rstrip('.')}. Save or copy it again."
    return InputError(Code.FILE_DAMAGED, message)


def outside_submission(name: str, cause: str) -> InputError:
    """For a link or a path by which a submission could reach other files, such as the references."""
    message = f"{name}: {cause}. Put the files themselves in the submission."
    return InputError(Code.OUTSIDE_SUBMISSION, message)
