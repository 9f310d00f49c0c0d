from snakemake.utils import min_version

from wisecrack.workflow.conda import conda_environment
from wisecrack.workflow.engine import Engine
from wisecrack.workflow.orphans import prevent_orphans
from wisecrack.workflow.plan import plan_or_exit
from wisecrack.workflow.recovery import recover
from wisecrack.workflow.summary import Summary
from wisecrack.workflow.targets import check_targets

min_version("9.27")

plan = plan_or_exit(config, Engine(workflow, checkpoints, ancient))
summary = Summary(plan.settings.cache)

STEP = "../workflow_scripts/run_step.py"
ENV = conda_environment(workflow.snakemake_tmp_dir)
# These name a per-picture rule's files, which in a large run lie in a shard's folder.
HUMOR, SARCASM = plan.humor.shards, plan.sarcasm.shards


report: "resources/report/workflow.rst"


wildcard_constraints:
    model=plan.downloads.models,
    adapter=plan.training.adapters,
    shard=r"[a-z]+-\d+",


include: "rules/downloads.smk"
include: "rules/inputs.smk"
include: "rules/humor.smk"
include: "rules/counts.smk"
include: "rules/training.smk"
include: "rules/baselines.smk"
include: "rules/sweeps.smk"
include: "rules/crowd.smk"
include: "rules/results.smk"
include: "rules/sarcasm.smk"
include: "rules/sarcasm_baselines.smk"
include: "rules/sarcasm_results.smk"


rule all:
    default_target: True
    input:
        rules.table2.output,
        rules.gallery.output,


check_targets(workflow)
prevent_orphans(workflow)
recover(workflow)


onsuccess:
    summary.print_success()


onerror:
    summary.print_failure()
