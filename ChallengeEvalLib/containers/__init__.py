"""Runs entrants' containers, and serves as the evaluation container on grand-challenge.org."""
