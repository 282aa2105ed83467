"""What stored values mean: labels or a soft map, and which structure of the other side each one is."""
