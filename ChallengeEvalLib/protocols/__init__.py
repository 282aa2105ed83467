"""Protocols are data: a TOML file picks metrics, regions, failure rules, a score and a ranking."""
