"""Boundaries, exact nearest distances, and the metrics that are short functions of them."""
