"""One pair in memory: what its labels mean, its regions, their measurement, and why it is poor."""
