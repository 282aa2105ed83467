"""The record of a run, its stored formats, and the decisions that change it."""
