"""Configs for `accelerate launch`. `python -m sparta.launch ddp` or `fsdp` prints one's path."""
