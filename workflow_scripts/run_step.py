"""The script of every rule: hands the job to the step that its `job` parameter names."""

from typing import TYPE_CHECKING, Any

from wisecrack.steps.runner import run_job

if TYPE_CHECKING:
    snakemake: Any = ...

run_job(
    snakemake.params.job,
    dict(snakemake.input.items()),
    dict(snakemake.output.items()),
    snakemake.log[0],
    snakemake.threads,
    snakemake.resources.get("gpu", 0),
)
