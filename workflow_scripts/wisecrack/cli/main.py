"""The `wisecrack` command. Each subcommand imports what it needs when it runs, to keep --help quick."""

from typing import Any

import click

from wisecrack.cli.app import app
from wisecrack.cli.caption import caption
from wisecrack.cli.compare import compare
from wisecrack.cli.lexicons import lexicons
from wisecrack.cli.score import score
from wisecrack.cli.show import show
from wisecrack.cli.vote import vote
from wisecrack.cli.why import why
from wisecrack.cli.workflow import init, plan, run
from wisecrack.errors import WisecrackError
from wisecrack.streams import escape_what_cannot_be_printed


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        escape_what_cannot_be_printed()
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when a reader such as `head` has had enough
        except (WisecrackError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(
    cls=Commands,
    commands=[app, caption, compare, init, lexicons, plan, run, score, show, vote, why],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="wisecrack")
def main() -> None:
    """Write funny or sarcastic captions that belong to the picture, and measure whether they do.

    \b
    Caption your photos:      wisecrack caption ~/Pictures/holiday
    Compare the methods:      wisecrack run --cores 8 results/table2.csv
    Score anyone's captions:  wisecrack score captions.txt
    """
