"""Expressions that are unique by construction: facts, meanings, search and wording."""
