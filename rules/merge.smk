# Comes last, because it serves every table that an earlier rule makes in shards.


include: "functions/merge.smk"


# One table from its shards.
use rule step as merge with:
    input:
        shards=by("table", shards_of),
    output:
        table="results/{table}.parquet",
    log:
        "results/logs/{table}.log",
    wildcard_constraints:
        table=f"{HUMOR.merged}|{SARCASM.merged}",
    localrule: True
    params:
        **call("data.steps.merge"),
