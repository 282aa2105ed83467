"""Finds and reads users' files: images, case folders, submissions and tables."""
