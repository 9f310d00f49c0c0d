from snakemake.utils import min_version

from wisecrack.data.sources import Tracked
from wisecrack.errors import WisecrackError
from wisecrack.workflow.conda import conda_environment
from wisecrack.workflow.forecast.hooks import forecast_if_asked, remember_times
from wisecrack.workflow.hosting import announce_run
from wisecrack.workflow.orphans import obey_sigterm, prevent_orphans
from wisecrack.workflow.params import any_of, by, fact_of, later, params, tracked
from wisecrack.workflow.plan import plan_or_exit
from wisecrack.workflow.recovery import recover
from wisecrack.workflow.summary import Summary
from wisecrack.workflow.targets import check_targets

min_version("9.27")

plan = plan_or_exit(config, workflow, checkpoints)
settings, study, chains, call = plan.settings, plan.study, plan.chains, plan.call
summary = Summary(settings.cache)

STEP = "../workflow_scripts/run_step.py"
ENV = conda_environment(workflow.snakemake_tmp_dir)
# These name a per-picture rule's files, which in a large run lie in a shard's folder.
HUMOR, SARCASM = plan.humor, plan.sarcasm


report: "resources/report/workflow.rst"


wildcard_constraints:
    model=any_of(settings.models),
    shard=r"[a-z]+-\d+",


include: "rules/common.smk"
include: "rules/downloads.smk"
include: "rules/inputs.smk"
include: "rules/chains.smk"
include: "rules/humor.smk"
include: "rules/safety.smk"
include: "rules/ranking.smk"
include: "rules/evaluation.smk"
include: "rules/sweeps.smk"
include: "rules/report.smk"
include: "rules/sarcasm.smk"
include: "rules/sarcasm_baselines.smk"
include: "rules/sarcasm_results.smk"
include: "rules/latex.smk"
include: "rules/merge.smk"


rule all:
    default_target: True
    input:
        rules.table2.output,
        rules.gallery.output,


check_targets(workflow)
prevent_orphans(workflow)
recover(workflow)
forecast_if_asked(workflow, plan)


onstart:
    obey_sigterm(workflow)
    workflow.scheduler.keepgoing |= settings.asks_through_files
    announce_run(study)


onsuccess:
    summary.print_success()
    remember_times(workflow, plan)


onerror:
    summary.print_failure()
    remember_times(workflow, plan)
