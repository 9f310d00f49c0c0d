"""`wisecrack run`, `wisecrack plan` and `wisecrack init`."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from wisecrack.cli.model_options import model_options
from wisecrack.errors import WisecrackError
from wisecrack.paths import RESOURCES, WORKFLOW


def snakemake_command(arguments: Sequence[str]) -> list[str]:
    """This environment's Snakemake on the packaged workflow, whether or not the environment is active."""
    # -P: a stray file in the working folder must not stand in for a module.
    return [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(WORKFLOW / "Snakefile"), *arguments]


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[SNAKEMAKE ARGUMENTS]...")
def run(arguments: tuple[str, ...]) -> None:
    """Run the workflow in the current folder.

    All arguments go to Snakemake. A config.yaml in this folder lies over the defaults. With no
    target, it makes Table 2 and the gallery.

    \b
    wisecrack run --cores 8 results/table2.csv
    wisecrack run results/gallery.html --config images=photos captions=captions.csv
    wisecrack run --config training.epochs=2
    wisecrack run --profile slurm results/table2.csv
    """
    from wisecrack.cli.arguments import for_snakemake

    os.execv(sys.executable, snakemake_command(for_snakemake(arguments)))


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[TARGET]... [SNAKEMAKE ARGUMENTS]...")
def plan(arguments: tuple[str, ...]) -> None:
    """Say what `run` would do and why, with its downloads, time and cost.

    It takes the same arguments, and runs no job. Times come from earlier jobs that used this cache.
    The Hugging Face Hub is asked for the size of each model that is not on this machine.

    \b
    wisecrack plan results/table2.csv
    wisecrack plan sweeps --config beta=25
    """
    from wisecrack.cli.arguments import for_snakemake
    from wisecrack.workflow.forecast.hooks import ASKED

    command = snakemake_command([*for_snakemake(arguments), "--dry-run"])
    os.execve(sys.executable, command, os.environ | {ASKED: "1"})


@click.command()
@model_options
def init(**models: str | None) -> None:
    """Write a short config.yaml to start from, with the models that you name."""
    starter = (RESOURCES / "starter.yaml").read_bytes()
    if given := {key: value for key, value in models.items() if value is not None}:
        import yaml

        from wisecrack.workflow.layers import load_settings

        load_settings(given)  # a wrong name leaves no file in the way
        starter += yaml.safe_dump(given, sort_keys=False, allow_unicode=True).encode()
    try:
        with Path("config.yaml").open("xb") as file:
            file.write(starter)
    except FileExistsError:
        raise WisecrackError("there is a config.yaml here already, and it was left as it is") from None
    click.echo(f"Wrote config.yaml. Edit it, then: wisecrack run\nEvery setting: {WORKFLOW / 'config.yaml'}")
