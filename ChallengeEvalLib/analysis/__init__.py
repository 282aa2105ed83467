"""What derives from a record: aggregates, rankings with their uncertainty, and outliers."""
