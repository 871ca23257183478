"""Reading, checking and writing the shared task's files. Nothing here imports torch."""
