"""Splits, frozen versions of the accepted work, and purging images from them."""
