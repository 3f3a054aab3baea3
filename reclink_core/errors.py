"""The one exception that means a user's mistake rather than a fault in the program."""


class InputError(ValueError):
    """Input that cannot be used.

    The message is plain text that names the cause and the remedy. It never quotes a value from a
    record, because messages reach consoles and logs.
    """


def require(condition: object, message: str) -> None:
    """Raise `InputError` with `message` unless `condition` holds."""
    if not condition:
        raise InputError(message)
