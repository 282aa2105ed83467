"""Checks in the real Slicer application: python tasks.py desktop PATH_TO_SLICER"""
