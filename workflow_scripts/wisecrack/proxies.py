"""Decides for each request whether it goes through a proxy.

httpx's own way sends loopback to the proxy too, and fails over any proxy variable that it cannot use,
even one that no request needs.
"""

import ipaddress
import socket
import ssl
import threading
from contextlib import suppress
from urllib.request import getproxies, proxy_bypass

import httpx2

from wisecrack.errors import WisecrackError


class ProxyRouter(httpx2.BaseTransport):
    def __init__(self, verify: ssl.SSLContext | bool = True) -> None:
        self._verify = verify
        self._lock = threading.Lock()
        self._by_origin: dict[tuple[str, bytes], httpx2.HTTPTransport] = {}
        self._by_proxy: dict[str | None, httpx2.HTTPTransport] = {}

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        origin = request.url.scheme, request.url.netloc
        with self._lock:
            if origin not in self._by_origin:
                self._by_origin[origin] = self._transport_to(request.url)
        return self._by_origin[origin].handle_request(request)

    def close(self) -> None:
        for transport in self._by_proxy.values():
            transport.close()

    def _transport_to(self, url: httpx2.URL) -> httpx2.HTTPTransport:
        proxy = proxy_for(url)
        if proxy not in self._by_proxy:
            try:
                self._by_proxy[proxy] = httpx2.HTTPTransport(verify=self._verify, proxy=proxy)
            except (ImportError, ValueError, httpx2.InvalidURL) as error:
                # The proxy's address is not quoted, because it may hold a password.
                remedy = (
                    "install socksio for a SOCKS proxy"
                    if isinstance(error, ImportError)
                    else "give it an http, https or socks5 address"
                )
                raise WisecrackError(
                    f"the proxy in {url.scheme.upper()}_PROXY or ALL_PROXY cannot be used; "
                    f"{remedy}, or add {url.host} to NO_PROXY"
                ) from None
        return self._by_proxy[proxy]


def proxy_for(url: httpx2.URL) -> str | None:
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or _is_this_machine(url.host) or _is_exempt(url, proxies.get("no", "")):
        return None
    # GNOME writes socks:// for SOCKS 5.
    return proxy.replace("socks://", "socks5://", 1) if "://" in proxy else f"http://{proxy}"


def _is_this_machine(host: str) -> bool:
    with suppress(ValueError):
        address = ipaddress.ip_address(host)
        address = getattr(address, "ipv4_mapped", None) or address
        return address.is_loopback or address.is_unspecified
    name = host.removesuffix(".")
    return name in ("localhost", socket.gethostname().lower()) or name.endswith(".localhost")


def _is_exempt(url: httpx2.URL, no_proxy: str) -> bool:
    """urllib knows names and suffixes. NO_PROXY may also hold networks, wildcards and whole addresses."""
    for entry in map(str.strip, no_proxy.lower().split(",")):
        if entry.startswith("*") and url.host.endswith(entry[1:]):
            return True
        if entry.rstrip("/") in (f"{url.scheme}://{url.host}", f"{url.scheme}://{url.netloc.decode()}"):
            return True
        with suppress(ValueError):
            if ipaddress.ip_address(url.host) in ipaddress.ip_network(entry.strip("[]"), strict=False):
                return True
    return bool(proxy_bypass(url.netloc.decode()))
