"""The script of every rule: calls the function that the rule's params name."""

from typing import TYPE_CHECKING, Any

from wisecrack.workflow.runner import run_job

if TYPE_CHECKING:
    snakemake: Any = ...

run_job(snakemake)
