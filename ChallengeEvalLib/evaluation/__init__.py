"""From one pair of segmentations in memory to a whole challenge on disk."""
