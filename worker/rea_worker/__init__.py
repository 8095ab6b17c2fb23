"""The workers: Celery shells, the drafting pipeline and its models."""

import os

# Drafting, training and clicks can share the cores. Idle threads would otherwise spin for milliseconds.
os.environ.setdefault("GOMP_SPINCOUNT", "10000")
