"""List prices, from the table that comes with genai-prices. It is never updated over the network."""

from contextlib import suppress
from typing import Any

from wisecrack.models.hosted.providers import PROVIDERS
from wisecrack.models.hosted.server import is_private, needs_price

PRICE_LINE = "price: {input: 1, output: 5}"


def with_price(server: dict[str, Any], model: str, where_to_add: str) -> dict[str, Any]:
    """A server's settings, which may be yet unchecked. Without a price, the spending cap could not hold."""
    kind = str(server.get("kind", "openai"))
    if server.get("price") or kind not in PROVIDERS:
        return server
    if not needs_price(kind, url := str(server.get("url") or PROVIDERS[kind].url)):
        return server
    if price := listed_price(kind, url, model):
        return server | {"price": price}
    raise ValueError(
        f"no price is known for {model}; check the name, or add this, "
        f"with its dollars for a million tokens, {where_to_add}"
    )


def listed_price(kind: str, url: str, model: str) -> dict[str, float] | None:
    """As `server.price` has it, for prompts as short as ours."""
    if kind == "openrouter" and model.endswith(":free"):
        return {"input": 0, "output": 0}
    from genai_prices import Usage, calc_price  # a quarter of a second, which most runs need not spend

    # Many companies speak OpenAI's dialect, each at its own prices.
    by_address = kind == "openai" and not is_private(url)
    seller: dict[str, Any] = (
        {"provider_api_url": url} if by_address else {"provider_id": PROVIDERS[kind].priced_as}
    )
    with suppress(LookupError):
        listed = calc_price(Usage(), model, **seller).model_price
        read, written = (getattr(rate, "base", rate) for rate in (listed.input_mtok, listed.output_mtok))
        if read is not None and written is not None:
            return {"input": float(read), "output": float(written)}  # type: ignore[arg-type]
    return None
