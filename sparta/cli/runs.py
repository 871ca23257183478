"""`runs`."""


def runs() -> None:
    """List runs, best first."""
