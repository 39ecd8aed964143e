"""The spaCy components and their models."""
