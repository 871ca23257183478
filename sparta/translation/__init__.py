"""Machine translation, word alignment, and carrying spans over to a translation."""
