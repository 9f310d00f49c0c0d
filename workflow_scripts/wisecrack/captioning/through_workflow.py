"""Runs the workflow's own rules for captioning, out of sight."""

import subprocess
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click
import yaml

from wisecrack.cli.work_folder import record_checksum
from wisecrack.cli.workflow import snakemake_command
from wisecrack.errors import WisecrackError
from wisecrack.models.gpus import visible_gpus
from wisecrack.models.hosted.ledger import spending
from wisecrack.workflow.orphans import tied_environment
from wisecrack.workflow.settings import Settings
from wisecrack.workflow.summary import Summary
from wisecrack.workflow.worker import worker_in

OUT_OF_SIGHT = (
    "--nolock",  # the work folder has a lock of its own
    "--no-hooks",  # the closing summary is ours to print
    *("--workflow-profile", "none"),  # a profile announces itself
    *("--cores", "all", "--scheduler", "greedy", "--rerun-incomplete", "--quiet", "all"),
)


def run_workflow(settings: Settings, work: Path, *, egrm: bool) -> Path:
    """Gives the folder that holds the captions."""
    folder = "results/sarcasm/captioned" if egrm else "results/captioned"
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
    # Jobs that wait for a server, or that have a GPU each, gain more by running side by side.
    takes_turns = all(model.runs_here for model in settings.models.values()) and len(visible_gpus()) < 2
    with ExitStack() as stack:
        variables = stack.enter_context(worker_in(work)) if takes_turns else {}
        finished = subprocess.run(command, cwd=work, env=tied_environment() | variables, check=False)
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
