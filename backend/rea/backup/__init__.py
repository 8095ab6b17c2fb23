"""A whole installation in one zip, which either database can take back."""
