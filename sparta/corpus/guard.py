"""Keeps strangers' URLs away from the machine and the network that we run in."""

import socket
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

from sparta.errors import InputError

REFUSAL = "is not a public address"
EVERYWHERE = ("0.0.0.0/0", "::/0")

_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# Special ranges that some Python releases take for global, and Azure's host service.
_NEVER_PUBLIC = [
    ip_network(network)
    for network in ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32", "2002::/16", "3fff::/20")
]


def _destination(address: str) -> IPv4Address | IPv6Address:
    """Where packets end up: an IPv6 address may only wrap an IPv4 one."""
    parsed = ip_address(address)
    if isinstance(parsed, IPv6Address) and (parsed.ipv4_mapped is not None or parsed in _NAT64):
        return IPv4Address(parsed.packed[-4:])
    return parsed


def is_public(address: str) -> bool:
    try:
        destination = _destination(address)
    except ValueError:
        return False
    return (
        destination.is_global
        and not destination.is_multicast
        and (destination.version == 4 or destination in _GLOBAL_UNICAST)
        and not any(destination in network for network in _NEVER_PUBLIC)
    )


class Guard:
    """Opens sockets for public addresses only, and for the networks that the user allowed."""

    def __init__(self, allowed: Sequence[str] = ()) -> None:
        try:
            self._allowed = [ip_network(network, strict=False) for network in allowed]
        except ValueError as fault:
            raise InputError(f"--allow: {fault}. Write it as 127.0.0.1 or 10.1.0.0/16.") from None

    def permits(self, address: str) -> bool:
        try:
            destination = _destination(address)
        except ValueError:
            return False
        return is_public(address) or any(destination in network for network in self._allowed)

    def open_socket(self, address_info: tuple[Any, ...]) -> socket.socket:
        """The socket for one resolved address, just before it is connected.

        Names, literals, redirects and robots.txt all end here, and no second lookup follows,
        so a name cannot answer one way to the check and another to the connection.
        """
        family, kind, protocol, _, (address, *_) = address_info
        if not self.permits(address):
            raise OSError(f"{address} {REFUSAL}")
        return socket.socket(family, kind, protocol)
