"""The one exception for problems that a user can fix."""


class InputError(ValueError):
    """A file, option or model that cannot be used. The message gives the cause and a next step."""
