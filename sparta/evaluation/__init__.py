"""Scores and significance. Nothing here imports torch."""
