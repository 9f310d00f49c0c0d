"""The link to a server of ours."""

import ipaddress
import socket
import sys
from pathlib import Path

import psutil

from wisecrack.voting.guard import is_loopback, kept_secret


def secret_and_link(
    listener: socket.socket, always_secret: bool, secret_file: Path, own_name: str | None = None
) -> tuple[str | None, str]:
    """`own_name` stands for this machine if the server listens on all its addresses."""
    address, port = listener.getsockname()[:2]
    secret = kept_secret(secret_file) if always_secret or not is_loopback(address) else None
    name = (own_name or socket.gethostname()) if address in ("0.0.0.0", "::") else address
    link = f"http://[{name}]:{port}/" if ":" in name else f"http://{name}:{port}/"
    if secret:
        # Output that goes anywhere but to a terminal may be a log.
        link += f"#{secret}" if sys.stdout.isatty() else f"#SECRET, with SECRET from {secret_file}"
    return secret, link


def home_network_address() -> str | None:
    """A phone can seldom look up a computer's name. Home routers hand out 192.168, and containers 172."""
    found = (each for interface in psutil.net_if_addrs().values() for each in interface)
    addresses = [ipaddress.IPv4Address(each.address) for each in found if each.family == socket.AF_INET]
    usable = [
        str(each) for each in addresses if each.is_private and not (each.is_loopback or each.is_link_local)
    ]
    return min(usable, key=lambda each: (each[:4] != "192.", each[:4] == "172."), default=None)
