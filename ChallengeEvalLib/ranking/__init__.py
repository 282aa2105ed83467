"""Ranks teams, and says how sure the ranking is."""
