"""What to do about a fault of the set-up."""

from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.faults import SetUpError
from wisecrack.models.hosted.providers import PROVIDERS, company_at
from wisecrack.models.hosted.server import Server
from wisecrack.models.names import KEY_FOR_URL


def with_advice(fault: WisecrackError, model: str, server: Server) -> str:
    if not isinstance(fault, SetUpError):
        return str(fault)
    provider, variable = PROVIDERS[server.kind], server.variable_of_key
    address = "check --url or server.url"
    if "/v1" not in server.url:
        address += f", which may have to be {server.url.rstrip('/')}/v1"
    elif server.url.rstrip("/").endswith("/chat/completions"):
        address += ", which must end before /chat/completions"
    advice = {
        "server": ["check the network"]
        if company_at(server.url)
        else [provider.to_start or "see that the server is running", address],
        "address": [address],
        "key": [
            f"check the key in {variable}"
            if variable
            else f"none was sent: put it in {KEY_FOR_URL} if you gave a url, or else set server.key_variable"
        ],
        "model": [provider.to_get_model or "check its name"],
        "vision": [provider.to_see, "make it the writer alone (--writer), with an eye that can"],
    }[fault.part]
    return f"{fault}; {', or '.join(filter(None, advice)).replace('{model}', model)}"
