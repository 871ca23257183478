"""Faster stand-ins for plain operations. Nothing outside this package calls torch's private parts.

Each one is a `Kernel` with a check, and `Backend.uses` runs that check before it is used.
"""
