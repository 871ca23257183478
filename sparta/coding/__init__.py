"""Samples for people to code, and what follows from their answers."""
