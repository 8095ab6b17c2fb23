"""The vision-language endpoint: its settings, its client, the prompts and what it has cost."""
