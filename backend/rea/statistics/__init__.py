"""Charts of a project's accepted work, and its pace."""
