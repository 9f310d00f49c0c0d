"""`wisecrack lexicons`."""

from pathlib import Path

import click


@click.command()
@click.option(
    "--folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to fill. The default is the one in your cache, where the workflow looks.",
)
@click.option(
    "--from",
    "source",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="An nltk_data folder, or a conda prefix with that package, to read instead of installing it.",
)
def lexicons(folder: Path | None, source: Path | None) -> None:
    """Get the lexicons that sarcasm needs, from conda-forge.

    The workflow downloads them itself, so this is for machines that reach only package mirrors. It
    needs micromamba, mamba or conda, and about 4 GB until it ends. A whole folder is left as it is.
    """
    from wisecrack.sarcasm.lexicon_files import default_folder, fill

    def fetch(scratch: Path) -> Path:
        from wisecrack.sarcasm.lexicon_sources import from_conda_forge

        if source:
            return source
        click.echo("Installing conda-forge's nltk_data (a 500 MB download). This takes minutes.", err=True)
        return from_conda_forge(scratch)

    folder = folder or default_folder()
    fill(folder, fetch)
    click.echo(f"The lexicons are in {folder}")
