"""`wisecrack vote`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from wisecrack.voting.available import AvailableTasks
    from wisecrack.workflow.settings import Settings

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group(invoke_without_command=True)
@click.option("--config", type=FILE, help="A YAML file of settings, which lies over ./config.yaml.")
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other machines in.")
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 picks one.")
@click.option("--secret", is_flag=True, help="Ask for the secret link on loopback too, as behind a proxy.")
@click.pass_context
def vote(context: click.Context, config: Path | None, host: str, port: int, secret: bool) -> None:
    """Serve pages on which people judge the captions in results/, blind.

    The tasks are to pick the funniest of several captions (Table 3), to pick between ours and the
    reference (Table 4), and to rate sarcastic captions. Each vote is stored at once. Raters on
    other machines need a secret link.
    """
    from wisecrack.workflow.layers import load_settings, read_config

    files = [file for file in (Path("config.yaml"), config) if file and file.exists()]
    context.obj = load_settings(*map(read_config, files))
    if context.invoked_subcommand is None:
        _serve(context.obj, host, port, secret)


@vote.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--mturk", is_flag=True, help="For Mechanical Turk: captions as HTML, no answer columns.")
@click.pass_obj
def export(settings: Settings, folder: Path, mturk: bool) -> None:
    """Write the tasks as CSV files with their pictures, for a crowd."""
    from wisecrack.voting.crowd_files import export_tasks
    from wisecrack.voting.vote_store import VoteStore

    questions, store = _available(settings).questions, VoteStore(settings.voting.folder)
    files = export_tasks(questions, store, settings.seed, folder, mturk)
    click.echo(f"Wrote {', '.join(map(str, files))}, with pictures/ and instructions.txt")


@vote.command("import")
@click.argument("file", type=FILE)
@click.option("--mturk", is_flag=True, help="The file is a batch's results from Mechanical Turk.")
@click.pass_obj
def import_(settings: Settings, file: Path, mturk: bool) -> None:
    """Add a crowd's answers to the votes. A second time changes nothing."""
    from wisecrack.voting.crowd_files import import_answers
    from wisecrack.voting.vote_store import VoteStore

    added, known, skipped = import_answers(file, VoteStore(settings.voting.folder), mturk)
    click.echo(f"{added} added, {known} already stored, {skipped} skipped as empty, rejected or repeated")


@vote.command()
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Write a CSV file instead.")
@click.pass_obj
def reasons(settings: Settings, out: Path | None) -> None:
    """Print the reasons that raters gave, with the methods named."""
    from wisecrack.data.tables import write_csv
    from wisecrack.report.terminal import print_records
    from wisecrack.voting.tables import reasons_table

    table = reasons_table(settings.voting.folder, _available(settings).questions)
    if out:
        write_csv(table, out)
    else:
        print_records(table)
    click.echo(f"{table.height} reason(s)")


def _available(settings: Settings) -> AvailableTasks:
    from wisecrack.voting.available import available_tasks

    available = available_tasks(Path("results"), settings.voting, settings.sarcasm.table1, settings.seed)
    for task, cause in available.missing.items():
        click.echo(f"The task {task} is left out: {cause}", err=True)
    return available


def _serve(settings: Settings, host: str, port: int, always_secret: bool) -> None:
    from wisecrack.cli.link import secret_and_link
    from wisecrack.voting.server import build_app, listen, serve
    from wisecrack.voting.vote_store import VoteStore

    questions, store = _available(settings).questions, VoteStore(settings.voting.folder)
    store.create()
    with listen(host, port) as listener:
        secret, link = secret_and_link(listener, always_secret, settings.voting.folder / "secret")
        counts = ", ".join(f"{task} ({len(asked)} pictures)" for task, asked in questions.items())
        click.echo(f"Serving {counts}. Votes go to {store.path}; Ctrl-C stops.\nOpen {link}")
        serve(build_app(questions, store, settings.seed, secret), listener)
