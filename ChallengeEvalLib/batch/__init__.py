"""Many cases and teams: the plan, the workers and resuming."""
