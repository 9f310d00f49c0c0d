# The inputs and params that ../inputs.smk works out.

from wisecrack.workflow.shards import CORRECTIONS, GROUPS, IMAGES, REFERENCES


def captions_to_shard(paper):
    return REFERENCES if paper == "humor" and study.has_references else []


def corrections_to_shard(paper):
    return CORRECTIONS if paper == "humor" and settings.corrections else []


def listing(wildcards):
    return study.listing


def listing_and_checkpoints(wildcards):
    """Snakemake takes a result for current while it waits on a checkpoint that has never run.

    So a setting that brings one in must rerun a rule that comes before it.
    """
    return [study.listing, study.is_large, settings.sweeps.use_winners]


REFERENCES_STEP = (
    call("datasets.steps.references")
    if study.datasets
    else call("data.steps.references", source=study.pictures, table=tracked(study.captions), watched=listing)
)
