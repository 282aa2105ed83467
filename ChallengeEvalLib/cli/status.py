"""The command's exit statuses."""

FINISHED = 0
FINISHED_WITH_FAILURES = 1
COULD_NOT_RUN = 2
