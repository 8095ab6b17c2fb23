"""Whole data sets in and out: imports, exports and the sample."""
