# The papers' tables for LaTeX.


# One table as a `tabular`, with its intervals.
use rule step as latex with:
    input:
        table="results/{name}.parquet",
    output:
        tex="results/{name}.tex",
    log:
        "results/logs/latex/{name}.log",
    wildcard_constraints:
        name=any_of(["table1", "table2", "table3", "table4", "sarcasm/table1"]),
    localrule: True
    params:
        **call("report.latex.table"),


# Each method's win rates, with a column for each band of people's captions.
use rule step as funniness_latex with:
    input:
        table="results/funniness.parquet",
    output:
        tex="results/funniness.tex",
    log:
        "results/logs/latex/funniness.log",
    localrule: True
    params:
        **call("report.latex.win_rates"),
