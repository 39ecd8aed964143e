"""A collection that grows, on SQLite."""
