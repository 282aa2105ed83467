"""Bytes to images and tables, and back."""
