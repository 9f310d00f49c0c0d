# The papers' tables for LaTeX.


# One table as a `tabular`, with its intervals.
use rule local_step as latex with:
    input:
        table="results/{name}.parquet",
    output:
        tex="results/{name}.tex",
    log:
        "results/logs/latex/{name}.log",
    wildcard_constraints:
        name=any_of(["table1", "table2", "table3", "table4", "sarcasm/table1"]),
    params:
        **call("report.latex.table"),
