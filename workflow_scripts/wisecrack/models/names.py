"""Models that are named in a word: a hub id, a folder, or PROVIDER:NAME."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.prices import PRICE_LINE, listed_price, with_price
from wisecrack.models.hosted.providers import PROVIDERS
from wisecrack.models.hosted.server import is_private
from wisecrack.validation import hint

Layer = dict[str, Any]

ROLES = ("teacher", "eye", "writer", "resolver", "student")
KEY_FOR_URL = "WISECRACK_API_KEY"  # a provider's own key never goes to another address
_HUB_ID = re.compile(r"\w[\w.-]*/[\w.-]+")
_SMALL = re.compile(r"smol|blip|llava|gpt2|\b(?:\d+m|[01](?:\.\d+)?b)\b", re.IGNORECASE)


def spelt_out(layers: Sequence[Mapping[str, Any]]) -> tuple[list[Layer], dict[str, Layer]]:
    """The layers without `model` and `url`, and the entries of `models` for the words that they use.

    In the layers each such word is replaced by its entry's name, also as a key of `models`.
    """
    plain = [_without_aliases(layer) for layer in layers]
    configured = {name: entry for layer in plain for name, entry in _models_of(layer).items()}
    urls = _urls(layers, plain)
    in_force: Layer = {}
    for layer in plain:
        in_force |= (dict.fromkeys(["eye", "writer"]) if "teacher" in layer else {}) | layer
    names: dict[str, str] = {}
    entries: dict[str, Layer] = {}
    for word in dict.fromkeys(_words_of(in_force)):
        if _is_name(word) and (word in configured or not Path(word).is_dir()):
            continue
        same = [name for name, entry in configured.items() if _is_name(name) and _runs_from(word, entry)]
        names[word] = same[0] if same else _free_name(word, [*configured, *entries, *ROLES])
        if not same:
            entries[names[word]] = entry = entry_for(word, urls.get(word))
            if "server" in entry:
                _check_price(word, entry, plain)
    return [_renamed(layer, names) for layer in plain], entries


def entry_for(word: str, url: str | None = None) -> Layer:
    kind, _, name = word.partition(":")
    if kind not in PROVIDERS:
        _check_source(word)
        # A model that people choose by its hub id is large enough to write a list, unless known not to be.
        is_large = _HUB_ID.fullmatch(word) and not Path(word).exists() and not _SMALL.search(word)
        return {"source": word} | ({"prompting": "joint"} if is_large else {})
    if not name.strip():
        raise WisecrackError(f"{word!r} names no model; write {kind}:NAME")
    server = {"kind": kind, **PROVIDERS[kind].server}
    if kind == "files":
        return {"source": word, "server": server | {"folder": str(Path(name).expanduser())}}
    if url:
        server |= {"url": url} | ({"key_variable": KEY_FOR_URL} if os.environ.get(KEY_FOR_URL) else {})
        if kind == "openai" and is_private(url):  # such a model is free, unless this is a gateway to OpenAI
            server["price"] = listed_price(kind, url, name)
    return {"source": name, "server": server}


def _check_source(word: str) -> None:
    is_folder = word and Path(os.path.expanduser(word)).exists()  # noqa: PTH111 - never raises
    if is_folder or _HUB_ID.fullmatch(word) or re.match("https?://.", word):
        return
    if ":" in word:
        kind = word.partition(":")[0]
        advice = hint(kind, PROVIDERS) or f"; for a model of Ollama's, write ollama:{word}"
        raise WisecrackError(f"{word}: {kind!r} is not one of the providers {', '.join(PROVIDERS)}{advice}")
    raise WisecrackError(f"the model {word!r} is no folder, hub id (OWNER/NAME) or PROVIDER:NAME")


def _urls(layers: Sequence[Mapping[str, Any]], plain: Sequence[Layer]) -> dict[str, str]:
    """A `url` is for the servers' models of its own layer, or else for those that were named last.

    A later model of the same provider keeps it, so that it does not go round a gateway.
    """
    urls: dict[str, str] = {}
    by_kind: dict[str, str] = {}
    kinds: dict[str, str] = {}
    for given, layer in zip(layers, plain, strict=True):
        named = {word: word.partition(":")[0] for word in _words_of(layer) if ":" in word}
        kinds = {word: kind for word, kind in named.items() if kind in PROVIDERS.keys() - {"files"}} or kinds
        if url := _given(given, "url"):
            # Beside a server of the user's own, a company keeps its address.
            moved = {word: kind for word, kind in kinds.items() if not PROVIDERS[kind].priced_as} or kinds
            if not moved:
                raise WisecrackError("a url needs a model that is named as PROVIDER:NAME, such as vllm:NAME")
            if len(set(moved.values())) > 1:
                raise WisecrackError(f"one url cannot serve {' and '.join(moved)}; give each a server.url")
            by_kind |= dict.fromkeys(moved.values(), str(url))
        urls |= {word: by_kind[kind] for word, kind in kinds.items() if kind in by_kind}
    return urls


def _without_aliases(layer: Mapping[str, Any]) -> Layer:
    rest = {key: value for key, value in layer.items() if key not in ("model", "url")}
    return rest | ({"teacher": layer["model"]} if _given(layer, "model") is not None else {})


def _renamed(layer: Layer, names: Mapping[str, str]) -> Layer:
    roles = {role: names.get(layer[role], layer[role]) for role in ROLES if isinstance(layer.get(role), str)}
    # What is said of a word that no role has, such as its price, is for another run.
    models = {
        names.get(word, word): entry
        for word, entry in _models_of(layer).items()
        if word in names or _is_name(word) or _part(entry, "source")
    }
    return layer | roles | ({"models": models} if _models_of(layer) else {})


def _check_price(word: str, entry: Layer, layers: Sequence[Layer]) -> None:
    """Here the line to add can be given whole."""
    server = dict(entry["server"])
    for layer in layers:
        server |= own if isinstance(own := _part(_models_of(layer).get(word), "server"), Mapping) else {}
    line = f'models: {{"{word}": {{server: {{{PRICE_LINE}}}}}}}'
    try:
        with_price(server, entry["source"], f"to a config file: {line}")
    except ValueError as error:
        raise WisecrackError(str(error)) from None


def _part(entry: Any, key: str) -> Any:
    return entry.get(key) if isinstance(entry, Mapping) else None


def _given(layer: Mapping[str, Any], key: str) -> Any:
    # On the command line, Snakemake leaves null a string.
    return None if layer.get(key) == "null" else layer.get(key)


def _words_of(layer: Layer) -> list[str]:
    return [word for role in ROLES if isinstance(word := _given(layer, role), str)]


def _models_of(layer: Layer) -> Mapping[str, Any]:
    return layer["models"] if isinstance(layer.get("models"), Mapping) else {}


def _runs_from(source: str, entry: Any) -> bool:
    return _part(entry, "source") == source and not _part(entry, "server")


def _is_name(word: Any) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*", str(word)))


def _free_name(word: str, taken: Collection[str]) -> str:
    """It becomes part of a path."""
    name = re.sub(r"[^\w.]+", "-", word)[-100:].strip(".-") or "model"
    while name in taken:
        name += "_"
    return name
