"""The module's panel: the only code that uses Qt. It leaves the work to ChallengeEvalLib."""
