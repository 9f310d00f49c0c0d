"""`wisecrack caption`."""

from pathlib import Path

import click

from wisecrack.cli.model_options import model_options


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="PATH...")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where to write captions.parquet, captions.csv and gallery.html. "
    "[default: ./wisecrack-captions, with a number if it holds other pictures' captions, "
    "and in your home folder if it would be among the pictures]",
)
@click.option(
    "--corrections",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A table of image and any steps, such as description, whose texts replace the model's.",
)
@click.option(
    "--format",
    "formats",
    type=click.Choice(["json", "coco", "imagefolder", "txt"]),
    multiple=True,
    help="json prints every row as JSON. The others add a folder to the output: COCO results, an image "
    "folder for Hugging Face's datasets, or a .txt for each picture. It may be given several times.",
)
@click.option(
    "--draw",
    type=click.Choice(["below", "meme"]),
    help="Also write each picture with its best caption, as a line below it or as meme text over it.",
)
@model_options
@click.option("--seed", type=click.IntRange(min=0), help="Another seed gives other captions.")
@click.option(
    "--style", type=click.Choice(["humor", "sarcasm"]), default="humor", help="The kind of caption."
)
@click.option("--method", help="Another method, such as ircot_lb or pooled for humour, or egrm for sarcasm.")
@click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A config file to lay over the defaults. The other options lie over it.",
)
def caption(
    paths: tuple[Path, ...],
    out: Path | None,
    corrections: Path | None,
    formats: tuple[str, ...],
    draw: str | None,
    seed: int | None,
    style: str,
    method: str | None,
    config: Path | None,
    **models: str | None,
) -> None:
    """Caption pictures, or folders of them. A PATH of - is a picture on standard input.

    It prints each picture's best caption and two others, all screened for offensiveness. The default
    models run on this machine, and the first run downloads 7.6 GB of them. Replies are cached, so a second
    run pays only for what is new.
    """
    from wisecrack.captioning.settings import method_flag, runs_egrm
    from wisecrack.cli.captioning import caption_pictures
    from wisecrack.workflow.layers import read_config

    options = {"corrections": corrections, "seed": seed} | method_flag(style, method) | models
    given = {key: value for key, value in options.items() if value is not None}
    layers = read_config(config) if config else {}, given
    if corrections and runs_egrm(style, *layers):
        raise click.UsageError("EGRM takes no corrections; set sarcasm.sentiments in --config")
    caption_pictures(list(paths), out, style, *layers, draw=draw, formats=formats)
