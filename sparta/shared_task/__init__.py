"""Finding, checking, zipping and scoring the shared task's files. None of it needs a model."""
