"""One way to use SQLite and PostgreSQL."""
