"""Runs the workflow's own rules for `wisecrack caption`, out of sight, and hands over what they made."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import polars as pl

from wisecrack.captioning.settings import captioning_settings, default_cache, runs_egrm
from wisecrack.captioning.through_workflow import run_workflow
from wisecrack.cli.delivery import Delivery, picture_folder_holding
from wisecrack.cli.drawn import deliver_drawn
from wisecrack.cli.standard_input import DASH, saved_standard_input
from wisecrack.cli.work_folder import work_folder
from wisecrack.data.artifacts import read_artifact
from wisecrack.data.exports import with_files
from wisecrack.data.tables import read_table
from wisecrack.errors import WisecrackError
from wisecrack.report.terminal import plain, print_failures
from wisecrack.workflow.chains import Chains
from wisecrack.workflow.hosting import announce_captioning
from wisecrack.workflow.settings import Settings
from wisecrack.workflow.study import Study


def caption_pictures(
    paths: list[Path],
    out: Path | None,
    style: str,
    *config: dict[str, Any],
    draw: str | None = None,
    formats: Sequence[str] = (),
) -> None:
    if DASH in paths:
        piped = saved_standard_input(captioning_settings([Path()], style, *config).cache)
        paths = [piped if path == DASH else path for path in paths]
    settings = captioning_settings(paths, style, *config)
    chains = Chains(study := Study(settings))
    if style == "sarcasm":
        study.require_english("sarcasm")
    if not (egrm := runs_egrm(style, *config)):
        chains.outline(settings.captioner)  # its faults are found before any folder is made
        _check_corrections(settings, chains)
    delivery = Delivery(paths, style, out, settings.cache, formats)
    if settings.cache != default_cache() and (folder := picture_folder_holding(settings.cache, paths)):
        raise WisecrackError(f"the cache would be inside the picture folder {folder}; set cache to another")
    announce_captioning(study, egrm=egrm)

    # Snakemake's own files stay in the cache, so that the output folder holds only what people want.
    with work_folder(settings.cache, paths) as work:
        made = run_workflow(settings, work, egrm=egrm)
        captions = read_artifact(made / "captions.parquet")
        images = read_artifact(work / "results/images.parquet")
        out = delivery.hand_over(made)

    done = captions.filter(status="ok")
    if "json" in formats:
        click.echo(json.dumps(captions.fill_nan(None).to_dicts(), indent=2))
    else:
        _print_captions(done)
    print_failures([captions])
    if not done.is_empty():
        delivery.export(with_files(captions, images), out)
    if draw and study.pictures:
        deliver_drawn(done, study.pictures.find(), draw, out, settings.cache)
    click.echo(f"Captioned {done.height} of {captions.height}. Open {out / 'gallery.html'}", err=True)
    if done.is_empty():
        raise WisecrackError("no picture got a caption")


def _print_captions(done: pl.DataFrame) -> None:
    for image_id, best, *others in done.select("image_id", r"^caption(_\d)?$").iter_rows():
        click.echo(plain(f"{image_id}: {best}"))
        for other in filter(None, others):
            click.echo(plain(f"  or: {other}"))


def _check_corrections(settings: Settings, chains: Chains) -> None:
    """A correction of a step that the captioner lacks would change nothing."""
    if not settings.corrections:
        return
    columns = [name for names in chains.correctable().values() for name in names]
    table, method = read_table(settings.corrections, ["image"], columns), settings.captioner
    members = [name for name in settings.with_pools([method]) if name in chains.methods]
    used = [step.corrected_as for name in members for step in chains.of(name)]
    for column in columns:
        if column not in used and "." not in column and table[column].count():
            raise WisecrackError(
                f"{settings.corrections} corrects {column}, and {method} has only {', '.join(used)}; "
                "move that text to one of those, or give another --method, such as ircot"
            )
