"""What stored values mean: labels or a soft map, and which of the reference's structures each one is."""
