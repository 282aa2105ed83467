"""The library's exceptions. Each message names the file, the cause and the remedy."""

from .findings import Code, Finding


class ChallengeEvalError(Exception):
    """A mistake that the user can mend. Front ends show its message and no traceback."""


class ProtocolError(ChallengeEvalError):
    """A protocol that cannot be used as written."""


class MissingPackageError(ChallengeEvalError):
    """An optional package that this step needs is not installed."""


class InputError(ChallengeEvalError):
    """An unusable file. In a batch it becomes a finding and costs only its own case."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(code, message)
        self.finding: Finding = code.finding(message)

    def __str__(self) -> str:
        return self.finding.message
