"""Regions, expressions and the edits that change them."""
