"""Finds pairs, regions and images across a project: by a filter, for the grid, and for writers."""
