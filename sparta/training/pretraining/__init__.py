"""Further masked-LM training on raw articles."""
