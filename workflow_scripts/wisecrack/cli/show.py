"""`wisecrack show`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from wisecrack.data.artifacts import Provenance

DIGITS_SHOWN = 12


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--rows", type=click.IntRange(min=0), default=50, show_default=True, help="How many to print; 0 for all."
)
def show(file: Path, rows: int) -> None:
    """Print a Parquet or CSV file from results/, with what made it."""
    import polars as pl

    from wisecrack.data.artifacts import read_artifact, read_provenance
    from wisecrack.report.terminal import print_wide, with_numbers

    table, texts = read_artifact(file), ["caption", "image", "image_id"]
    # A CSV cannot say what made it, but the Parquet file of the same name can.
    twin = file.with_suffix(".parquet") if file.suffix.lower() == ".csv" else file
    if twin.is_file() and (provenance := read_provenance(twin)):
        click.echo(_described(provenance))
    if twin != file:
        texts += read_artifact(twin).select(pl.col(pl.String)).columns if twin.is_file() else []
        table = with_numbers(table, texts)

    filled = [column.name for column in table if column.null_count() < table.height or table.is_empty()]
    shown = table.select(filled)[: rows or None]
    print_wide(shown)
    click.echo(
        f"\n{table.height} rows" if shown.height == table.height else f"\n{rows} of {table.height} rows"
    )


def _described(provenance: Provenance) -> str:
    """Each model once, with its roles, and only the start of each digest."""
    import yaml

    models: dict[str, list[str]] = {}
    for role, model in provenance.models.items():
        samples = f" ({model.training_samples} samples)" if model.training_samples else ""
        models.setdefault(f"{model}{samples} at {model.revision[:DIGITS_SHOWN]}", []).append(role)
    facts = asdict(provenance) | {"models": models}
    facts["inputs"] = {name: digest[:DIGITS_SHOWN] for name, digest in provenance.inputs.items()}
    return yaml.safe_dump(facts, sort_keys=False, allow_unicode=True, default_flow_style=None)
