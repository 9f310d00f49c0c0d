"""`wisecrack why`."""

import json
from pathlib import Path

import click


@click.command()
@click.argument("image")
@click.option("--method", help="The method whose caption to explain. [default: the captioner]")
@click.option("--json", "as_json", is_flag=True, help="Print the same as JSON.")
@click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The config file of the run, if it named a cache or a captioner.",
)
def why(image: str, method: str | None, as_json: bool, config: Path | None) -> None:
    """Print every prompt and raw reply behind a caption.

    IMAGE is a picture's file, or its name in the results. It is looked for in ./results, and in the
    runs of `wisecrack caption`; the latest that has it is explained. Nothing here is screened.
    """
    from platformdirs import user_cache_path

    from wisecrack.data.store import Store
    from wisecrack.report.explanation import explain, print_explanation
    from wisecrack.workflow.layers import load_settings, read_config

    # Where no workflow has run, a config.yaml is another program's.
    local = Path("config.yaml") if Path("results/images.parquet").exists() else None
    layers = [read_config(file) for file in (local, config) if file and file.is_file()]
    settings = load_settings(*layers)
    caches = dict.fromkeys([settings.cache, user_cache_path("wisecrack")])
    runs = [folder for cache in caches for folder in Store(cache, "runs").folder.glob("*/*/results")]
    explanation = explain([Path("results"), *runs], image, method, settings.captioner)
    if as_json:
        click.echo(json.dumps(explanation, indent=2))
    else:
        print_explanation(explanation)
