"""The error that means "change your input", as opposed to a fault in evodx."""


class InputError(ValueError):
    """A file, table or setting cannot be used. The message names the cause and the remedy."""
