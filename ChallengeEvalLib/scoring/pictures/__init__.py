"""The slices that reports show, with their outlines."""
