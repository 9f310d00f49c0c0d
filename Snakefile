from snakemake.utils import min_version

from wisecrack.planning.plan import plan_or_exit
from wisecrack.planning.summary import Summary

min_version("9.27")

# As a module, the config.yaml in the working folder is the importing workflow's.
plan = plan_or_exit(config, read_local_config=workflow.modifier.is_main_snakefile())
summary = Summary(plan.settings.cache)

STEP = "../workflow_scripts/run_step.py"


report: "resources/report/workflow.rst"


wildcard_constraints:
    model=plan.models,
    adapter=plan.adapters,


include: "rules/downloads.smk"
include: "rules/inputs.smk"
include: "rules/penalty.smk"
include: "rules/training.smk"
include: "rules/humor.smk"
include: "rules/results.smk"
include: "rules/money.smk"


rule all:
    default_target: True
    input:
        rules.table2.output,
        rules.gallery.output,


onsuccess:
    summary.print_success()


onerror:
    summary.print_failure()
