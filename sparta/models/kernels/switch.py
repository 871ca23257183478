"""`SPARTA_KERNELS=plain`, which turns every kernel off."""

import os

from sparta.errors import InputError


def kernels_are_off() -> bool:
    value = os.environ.get("SPARTA_KERNELS") or "auto"
    if value.strip().lower() not in ("auto", "plain"):
        raise InputError(f"SPARTA_KERNELS is {value!r}, but must be plain or auto.")
    return value.strip().lower() == "plain"
