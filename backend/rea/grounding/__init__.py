"""From sentences to boxes: those that came with none, and what SCS makes of those that have one."""
