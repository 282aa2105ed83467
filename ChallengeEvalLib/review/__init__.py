"""A reviewer's worklist, verdicts and corrections. Nothing here needs Qt or Slicer."""
