"""Training a small model on the probabilities of a large one."""
