"""Rounds: snapshot, train, evaluate, and promote on gain."""
