"""From documents to flat batches of pieces."""
