"""The workers: Celery shells, the drafting pipeline and its models."""
