"""`wisecrack show`."""

from dataclasses import asdict
from pathlib import Path

import click

MOST_COLUMNS_ACROSS = 8


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--rows", type=click.IntRange(min=0), default=50, show_default=True, help="How many to print; 0 for all."
)
def show(file: Path, rows: int) -> None:
    """Print a Parquet or CSV file from results/, with what made it."""
    import yaml

    from wisecrack.data.artifacts import read_artifact, read_provenance
    from wisecrack.report.terminal import print_records, print_table

    table = read_artifact(file)
    # A CSV cannot say what made it, but the Parquet file of the same name can.
    twin = file.with_suffix(".parquet") if file.suffix.lower() == ".csv" else file
    if twin.is_file() and (provenance := read_provenance(twin)):
        click.echo(
            yaml.safe_dump(asdict(provenance), sort_keys=False, allow_unicode=True, default_flow_style=None)
        )

    filled = [column.name for column in table if column.null_count() < table.height or table.is_empty()]
    shown = table.select(filled)[: rows or None]
    (print_records if shown.width > MOST_COLUMNS_ACROSS else print_table)(shown)
    click.echo(
        f"\n{table.height} rows" if shown.height == table.height else f"\n{rows} of {table.height} rows"
    )
