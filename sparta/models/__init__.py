"""Encoders, heads and their files."""
