"""The `rea` command. Its imports are lazy, so that help and usage errors come at once."""
