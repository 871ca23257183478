"""The ways in which a command ends early."""


class InputError(ValueError):
    """A file, option or model that cannot be used. The message gives the cause and a next step."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C in work that can go on. Its arguments are the command for that, if it is a new one."""
