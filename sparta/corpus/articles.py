"""The manual's name for the reader of a stage's articles."""

from sparta.formats.corpora import read_articles

__all__ = ["read_articles"]
