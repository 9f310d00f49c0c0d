"""`wisecrack app`."""

import os
import sys
from pathlib import Path

import click

from wisecrack.cli.model_options import model_options


@click.command()
@model_options
@click.option("--method", help="Another humour method than joke, such as ircot_lb or pooled.")
@click.option("--seed", type=click.IntRange(min=0), help="Another seed gives other captions.")
@click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A config file to lay over the defaults. The other options lie over it.",
)
@click.option(
    "--folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where your pictures and captions are kept. [default: wisecrack/app in your user data folder]",
)
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets your phone in.")
@click.option("--port", type=click.IntRange(0, 65535), default=8764, show_default=True, help="0 picks one.")
@click.option(
    "--secret", is_flag=True, help="Ask for the secret link on loopback too, as on a shared machine."
)
@click.option("--no-browser", is_flag=True, help="Only print the link.")
def app(
    method: str | None,
    seed: int | None,
    config: Path | None,
    folder: Path | None,
    host: str,
    port: int,
    secret: bool,
    no_browser: bool,
    **models: str | None,
) -> None:
    """Open a page to drop pictures on, with the models kept loaded.

    There you can ask for more captions, correct what the model saw, and save a picture with its
    caption. The default models run on this machine, and the first start downloads 7.6 GB of them.
    """
    from wisecrack.workflow.runner import prepare_process

    prepare_process(os.cpu_count() or 1)  # before the libraries load

    from platformdirs import user_data_path

    from wisecrack.app.album import Album
    from wisecrack.app.desk import Desk
    from wisecrack.app.server import build_app
    from wisecrack.cli.link import home_network_address, secret_and_link
    from wisecrack.voting.server import listen, serve
    from wisecrack.workflow.layers import read_config

    options = {"seed": seed, "captioner": method} | models
    flags = {key: value for key, value in options.items() if value is not None}
    folder = folder or user_data_path("wisecrack") / "app"
    album = Album(folder)
    desk = Desk(album, [read_config(config) if config else {}, flags])
    with listen(host, port) as listener, album.opened():
        key, link = secret_and_link(listener, secret, folder / "secret", home_network_address())
        click.echo(f"Your pictures and captions are kept in {folder}. Ctrl-C stops.\nOpen {link}")
        if sys.stdout.isatty():
            _offer(link, bool(key), no_browser)
        desk.start()
        serve(build_app(album, desk, key), listener)
    # The work is on the disk. A thread that is still inside torch would abort an ordinary exit.
    sys.stderr.flush()
    os._exit(0)


def _offer(link: str, has_secret: bool, no_browser: bool) -> None:
    """A browser's command line can be read by all, so a secret never goes there."""
    if has_secret:
        import segno

        segno.make(link).terminal(compact=True, border=2)
        sys.stdout.flush()
    elif not no_browser:
        click.launch(link)
