"""Stores what the models and the composer propose, around people's work."""
