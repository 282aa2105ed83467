"""The plots, as SVG text. Every one has a row for each team."""
