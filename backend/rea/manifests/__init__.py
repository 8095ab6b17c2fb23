"""Accepted work, frozen in a file. A version and a round's snapshot are both one of these."""
