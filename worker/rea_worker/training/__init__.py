"""The one training loop, with its data and its metrics."""
