"""The steps of drafting, each a function from values to values."""
