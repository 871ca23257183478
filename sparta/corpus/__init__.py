"""Stages that build pre-training text, each from one folder of articles to the next."""
