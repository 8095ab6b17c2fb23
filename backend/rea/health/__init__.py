"""Whether the database, the broker, the workers and the disk are up."""
