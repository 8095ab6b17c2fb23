"""What a referee is shown next."""
