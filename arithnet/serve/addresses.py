"""What students should type into their browsers."""

import socket
from collections.abc import Sequence
from ipaddress import ip_address

import psutil

_VIRTUAL = ("docker", "br-", "veth", "virbr", "vboxnet", "vmnet", "vmware", "utun", "tun")


def is_local_only(bound: Sequence[str]) -> bool:
    return all(ip_address(each).is_loopback for each in bound)


def urls(bound: Sequence[str], port: int) -> list[str]:
    """The URLs of the addresses that the server listens on, the likeliest first."""
    hosts: list[str] = []
    for address in sorted(map(ip_address, bound), key=lambda each: each.version):
        if not address.is_unspecified:
            hosts.append(str(address))
        elif address.version == 4:
            hosts += _own_addresses(socket.AF_INET) or ["127.0.0.1"]
        else:
            hosts += _own_addresses(socket.AF_INET6) or ["::1"]
    return [f"http://{f'[{host}]' if ':' in host else host}:{port}" for host in hosts]


def _own_addresses(family: socket.AddressFamily) -> list[str]:
    """This computer's addresses: real networks first, then containers and VPNs."""
    working = [name for name, stats in psutil.net_if_stats().items() if stats.isup]
    interfaces = psutil.net_if_addrs()
    return [
        each.address
        for name in sorted(working, key=lambda name: name.lower().startswith(_VIRTUAL))
        for each in interfaces.get(name, ())
        if each.family == family
        and not ((address := ip_address(each.address)).is_loopback or address.is_link_local)
    ]
