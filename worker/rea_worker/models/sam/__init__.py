"""SAM, run at well under its usual size: callers enlarge what matters, and its cost goes with the area."""
