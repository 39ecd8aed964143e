"""From annotated documents to events."""
