"""Runs the workflow's own rules for `wisecrack caption`, out of sight, and hands over what they made."""

import subprocess
from pathlib import Path
from typing import Any

import click
import yaml
from platformdirs import user_cache_path

from wisecrack.cli.delivery import Delivery, picture_folder_holding
from wisecrack.cli.work_folder import record_checksum, work_folder
from wisecrack.cli.workflow import snakemake_command
from wisecrack.data.artifacts import read_artifact
from wisecrack.data.tables import read_table
from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.ledger import spending
from wisecrack.report.terminal import plain, print_failures
from wisecrack.workflow.chains import Chains
from wisecrack.workflow.hosting import announce_captioning, without_local_models
from wisecrack.workflow.layers import load_settings
from wisecrack.workflow.orphans import tied_environment
from wisecrack.workflow.settings import Settings
from wisecrack.workflow.study import Study
from wisecrack.workflow.summary import Summary

FOLDERS = {"humor": "results/captioned", "sarcasm": "results/sarcasm/captioned"}
OUT_OF_SIGHT = (
    "--nolock",  # the work folder has a lock of its own
    "--no-hooks",  # the closing summary is ours to print
    *("--workflow-profile", "none"),  # a profile announces itself
    *("--cores", "all", "--scheduler", "greedy", "--rerun-incomplete", "--quiet", "all"),
)


def caption_pictures(paths: list[Path], out: Path | None, style: str, *config: dict[str, Any]) -> None:
    defaults = {"cache": user_cache_path("wisecrack")}
    fixed: dict[str, Any] = {
        "images": paths,
        "captions": None,
        "splits": {"train": 0, "dev": 0},
        # There are no training pictures to learn these from.
        "penalty": {"source": "built_in"},
        "sweeps": {"use_winners": False},
    }
    for path in paths:
        if not path.exists():
            raise WisecrackError(f"there is no such file or folder: {path}")
    settings = load_settings(defaults, *config, fixed)
    if style == "humor" and (lighter := without_local_models(settings)):
        settings = load_settings(defaults, lighter, *config, fixed)
    if style == "sarcasm" and any(layer.get("model") or layer.get("writer") for layer in config[-1:]):
        written = {"sarcasm": {"consequence": "writer", "writers": ["writer"]}}
        settings = load_settings(defaults, written, *config, fixed)
    chains = Chains(study := Study(settings))
    if style == "humor":
        chains.outline(settings.captioner)  # its faults are found before any folder is made
        _check_corrections(settings, chains)
    delivery = Delivery(paths, style, out, settings.cache)
    if settings.cache != defaults["cache"] and (folder := picture_folder_holding(settings.cache, paths)):
        raise WisecrackError(f"the cache would be inside the picture folder {folder}; set cache to another")
    announce_captioning(study, style)

    # Snakemake's own files stay in the cache, so that the output folder holds only what people want.
    with work_folder(settings.cache, paths) as work:
        made = _run_workflow(settings, work, FOLDERS[style])
        captions = read_artifact(made / "captions.parquet")
        out = delivery.hand_over(made)

    done = captions.filter(status="ok")
    for image_id, best, *others in done.select("image_id", r"^caption(_\d)?$").iter_rows():
        click.echo(plain(f"{image_id}: {best}"))
        for other in filter(None, others):
            click.echo(plain(f"  or: {other}"))
    print_failures([captions])
    click.echo(f"Captioned {done.height} of {captions.height}. Open {out / 'gallery.html'}", err=True)
    if done.is_empty():
        raise WisecrackError("no picture got a caption")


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


def _run_workflow(settings: Settings, work: Path, folder: str) -> Path:
    config = _anchored(settings.model_dump())
    # These may be a path, a hub id or an address.
    for entry in [*config["models"].values(), *config["sarcasm"]["cbart"].values()]:
        for key in entry.keys() & ({"tokenizer"} if entry.get("server") else {"source", "corpus"}):
            if entry[key] and Path(entry[key]).exists():
                entry[key] = _anchored(Path(entry[key]))
    (work / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False), encoding="utf-8")
    summary = Summary(settings.cache, work / "results")
    command = snakemake_command([f"{folder}/captions.csv", *OUT_OF_SIGHT])
    command += ["--keep-going"] * settings.asks_through_files
    finished = subprocess.run(command, cwd=work, env=tied_environment(), check=False)
    if finished.returncode >= 0:  # one that was killed may have left its records half written
        record_checksum(work)
    summary.repeat("WARNING")
    if summary.has_spent() and (dollars := sum(row["cost"] for row in spending(settings.cache, work))):
        click.echo(f"Hosted models have cost ${dollars:.4f} for these pictures so far.", err=True)
    if finished.returncode:
        raise WisecrackError(next(iter(summary.logged("ERROR")), f"the workflow stopped; see {work}"))
    return work / folder


def _anchored(value: Any) -> Any:
    """Make every path absolute, because the workflow runs in another folder."""
    if isinstance(value, dict):
        return {key: _anchored(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_anchored(item) for item in value]
    return str(value.absolute()) if isinstance(value, Path) else value
