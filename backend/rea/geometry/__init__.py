"""Boxes, in pixels of the upright image."""
