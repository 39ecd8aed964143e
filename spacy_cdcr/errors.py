"""Errors that a user can act on. Each message names the cause and any remedy."""


class CdcrError(Exception):
    """The base of this package's errors."""


class InputError(CdcrError, ValueError):
    """A file, record, document or setting cannot be used."""


class ModelError(CdcrError, OSError):
    """A model is missing, damaged or of a format that this version cannot read."""
