"""This process's place among those that `accelerate launch` or `torchrun` started."""

import os


def rank() -> int:
    return int(os.environ.get("RANK", 0))


def local_rank() -> int:
    """Its place on this machine, which decides its GPU."""
    return int(os.environ.get("LOCAL_RANK", 0))


def process_count() -> int:
    return int(os.environ.get("WORLD_SIZE", 1))


def is_kept_off_gpus() -> bool:
    return os.environ.get("ACCELERATE_USE_CPU", "").lower() == "true"
