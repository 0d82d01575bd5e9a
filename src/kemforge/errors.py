"""The two ways that a command fails. Each message is complete, and is shown with no traceback."""


class RequestError(ValueError):
    """The request cannot be served as it stands: exit status 2. Say what would work."""


class CheckError(RuntimeError):
    """Code was run and found wrong: exit status 1."""
