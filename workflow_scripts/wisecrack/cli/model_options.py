"""The options that choose models. Each is the config's key of the same name."""

from collections.abc import Callable

import click

_OPTIONS = {
    "--model": (
        "MODEL",
        "The model that looks and writes: a hub id, a folder, a name from the config, or PROVIDER:NAME with "
        "openai, anthropic, gemini, openrouter, ollama, lmstudio, llama.cpp or vllm, or files:FOLDER.",
    ),
    "--eye": ("MODEL", "The model that looks at the pictures."),
    "--writer": ("MODEL", "The model that writes. Unless it is the eye too, it is sent only words."),
    "--url": ("URL", "Another address for the provider's server, such as http://box:11434/v1."),
    "--preset": ("NAME", "A set of models and settings, such as gpu."),
}


def model_options(command: Callable[..., None]) -> Callable[..., None]:
    for flag, (metavar, explanation) in reversed(_OPTIONS.items()):
        command = click.option(flag, metavar=metavar, help=explanation)(command)
    return command
