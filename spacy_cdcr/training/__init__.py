"""Preparing examples and fitting models."""
