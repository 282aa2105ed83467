"""Grids, segmentations, and every change of axis order or coordinate system."""
