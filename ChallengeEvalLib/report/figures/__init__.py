"""The plots, as SVG text."""
