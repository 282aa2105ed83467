"""MRML nodes and views, given a scene. Nothing here needs Qt, so it runs on slicer-core too."""
