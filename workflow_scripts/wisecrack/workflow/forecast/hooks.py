"""What the Snakefile calls. Every job reads that file, so the rest is imported only when it is needed."""

import logging
import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wisecrack.workflow.plan import Plan

ASKED = "WISECRACK_PLAN"


def forecast_if_asked(workflow: Any, plan: Plan) -> None:
    """For `wisecrack plan`, whose forecast takes the place of Snakemake's dry run."""
    if os.environ.get(ASKED) and workflow.output_settings.dryrun:
        from wisecrack.workflow.forecast.screen import print_forecast

        logging.getLogger("snakemake.logging").setLevel(logging.WARNING)
        workflow.execute = lambda **_: print_forecast(workflow, plan)


def remember_times(workflow: Any, plan: Plan) -> None:
    """For the end of a run."""
    from wisecrack.workflow.forecast.timings import record_timings

    record_timings(workflow, plan)
