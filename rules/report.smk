# Pages, the captions that are handed over, and what hosted models cost.


include: "functions/report.smk"


# Every method's captions, and the chain behind each.
use rule picture_step as gallery with:
    input:
        images="results/images.parquet",
        captions=later(captions_in, "2"),
        winners=later(winners_in, "2"),
        tables=later(tables_behind, study.methods),
        penalty=plan.penalty(later(marked_model, study.methods)),
        scores="results/table2.parquet",
        differences="results/table2_differences.parquet",
        screen=SCREEN,
    output:
        page=report("results/gallery.html", caption="../resources/report/gallery.rst", category="Gallery"),
    log:
        "results/logs/gallery.log",
    params:
        **call("report.steps.gallery", methods=later(all_shown), sarcastic=False, **PAGE),


# The screened captions with their reasons, ready to hand on.
use rule picture_step as captioned with:
    input:
        images="results/images.parquet",
        screened="results/screened.parquet",
        winners=later(plan.winners, [CAPTIONER]),
        tables=later(tables_behind, [CAPTIONER], ["scene"]),
        penalty=plan.penalty(later(marked_model, [CAPTIONER])),
        screen=SCREEN,
    output:
        table="results/captioned/captions.parquet",
        csv="results/captioned/captions.csv",
        page="results/captioned/gallery.html",
    log:
        "results/logs/captioned.log",
    params:
        **call(
            "report.steps.captioned",
            method=later(shown, CAPTIONER),
            places=PLACES,
            sarcastic=False,
            **PAGE,
        ),


# An upper estimate of what Table 2 costs in hosted models, as if nothing were cached.
use rule step as cost_estimate with:
    input:
        images="results/images.parquet",
    output:
        csv="results/cost_estimate.csv",
    log:
        "results/logs/cost_estimate.log",
    localrule: True
    params:
        **call(
            "report.steps.cost_estimate",
            planned=later(planned_calls, study),
            resolution_pictures=settings.resolution_pictures,
        ),


# Tokens and dollars for each step, from the ledger. Every run that spends renews this file too.
use rule step as cost with:
    input:
        records=plan.records,
    output:
        csv="results/cost.csv",
    log:
        "results/logs/cost.log",
    localrule: True
    params:
        **call("report.steps.cost", watched=later(file_stamp, ledger_file(settings.cache))),
