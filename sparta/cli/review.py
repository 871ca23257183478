"""`review` and `validate`."""


def review() -> None:
    """Draw a sample of an extraction for people to code."""


def validate() -> None:
    """Turn coded workbooks into accuracy figures, corrected tables and training data."""
