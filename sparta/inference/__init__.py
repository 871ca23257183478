"""The predictor and what is built on it."""
