"""`wisecrack compare`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from wisecrack.errors import WisecrackError

if TYPE_CHECKING:
    import polars as pl

    from wisecrack.report.runs import Run

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("a", type=FOLDER)
@click.argument("b", type=FOLDER)
@click.option(
    "--table",
    type=click.Choice(["table1", "table2", "sarcasm/table1"]),
    default="table2",
    show_default=True,
    help="The table whose methods to compare.",
)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Also write the scores as CSV.")
def compare(a: Path, b: Path, table: str, out: Path | None) -> None:
    """Print the settings that differ between two runs, and paired differences of their scores.

    A and B are folders that you ran in, or copies of results/. Each method of both runs is scored
    again on the pictures that they have in common.

    \b
    cp -r results before
    wisecrack run --config beta=25
    wisecrack compare before results
    """
    from wisecrack.data.tables import write_csv
    from wisecrack.report.runs import Run, changed_settings, common_pictures
    from wisecrack.report.terminal import plain, print_differences, print_table

    first, second = runs = [Run(a, table), Run(b, table)]
    if not (methods := [method for method in first.methods if method in second.methods]):
        raise WisecrackError(f"{a} and {b} have no method in common")
    if (settings := changed_settings(first, second, methods)).is_empty():
        click.echo("No setting differs.")
    else:
        print_table(settings)
    for side, run in zip("AB", runs, strict=True):
        if alone := [method for method in run.methods if method not in methods]:
            click.echo(plain(f"Only in {side}: {', '.join(alone)}"))

    if (pictures := common_pictures(runs, methods)).height < 2:
        raise WisecrackError(
            f"{a} and {b} have {pictures.height} captioned picture(s) in common, too few to score"
        )
    differences = _differences(runs, methods, pictures)
    print_differences(differences)
    counts = " and ".join(str(run.pictures().height) for run in runs)
    click.echo(f"Scored on {pictures.height} pictures. The runs have {counts} test pictures.")
    if out:
        write_csv(differences, out)


def _differences(runs: list[Run], methods: list[str], pictures: pl.DataFrame) -> pl.DataFrame:
    from wisecrack.models.embeddings import Embedder
    from wisecrack.report.runs import paired_differences

    with TemporaryDirectory() as scratch:
        try:
            embedders = [Embedder(runs[0].grounding_model(), _cache_of(run) or Path(scratch)) for run in runs]
            return paired_differences(runs, methods, pictures, embedders)
        except (WisecrackError, OSError) as error:  # such as results from another machine
            differences = paired_differences(runs, methods, pictures, None)
            click.echo(f"Warning: grounding is left out: {error}", err=True)
            return differences


def _cache_of(run: Run) -> Path | None:
    """It only saves time: what it lacks is embedded again."""
    from wisecrack.data.store import LAYOUT
    from wisecrack.workflow.layers import read_config

    folder = run.results.absolute().parent
    config = read_config(folder / "config.yaml") if (folder / "config.yaml").is_file() else {}
    cache = folder / Path(str(config.get("cache", "cache"))).expanduser()
    return cache if (cache / LAYOUT).is_dir() else None
