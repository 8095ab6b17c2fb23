"""The HTTP application: assembly, guard, errors and dependencies."""
