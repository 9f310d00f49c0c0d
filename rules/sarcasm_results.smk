# The table and pages of sarcastic captions.


include: "functions/sarcasm_results.smk"


# EGRM's Table 1, with people's ratings once there are some.
use rule model_step as sarcasm_table with:
    input:
        images="results/sarcasm/images.parquet",
        captions=SARCASTIC_CAPTIONS,
        ngrams="results/coco/ngrams.parquet",
        relation=plan.model(sarcasm.relation),
    output:
        table="results/sarcasm/table1.parquet",
        csv=report("results/sarcasm/table1.csv", caption="../resources/report/table.rst", category="Tables"),
    log:
        "results/logs/sarcasm/table1.log",
    params:
        **call(
            "sarcasm.table.table",
            labels=[(name, sarcasm.methods[name].paper_label) for name in sarcasm.table1],
            tokenizer=TOKENIZER,
            votes=settings.voting.folder,
            rated=settings.voting.pictures,
            seed=settings.seed,
            watched=later(stamp_of_votes, settings.voting.folder),
        ),


# Every method's captions, and the keywords behind each.
use rule picture_step as sarcasm_gallery with:
    input:
        images="results/sarcasm/images.parquet",
        captions=SARCASTIC_CAPTIONS,
        tables=sarcastic_tables,
        scores="results/sarcasm/table1.parquet",
        screen=SCREEN,
    output:
        page=report(
            "results/sarcasm/gallery.html", caption="../resources/report/gallery.rst", category="Gallery"
        ),
    log:
        "results/logs/sarcasm/gallery.log",
    params:
        **call(
            "report.steps.gallery",
            methods=[shown_sarcasm(name) for name in sarcasm.table1],
            sarcastic=True,
            **PAGE,
        ),


# The screened captions with their keywords, ready to hand on.
use rule picture_step as sarcasm_captioned with:
    input:
        images="results/sarcasm/images.parquet",
        screened="results/sarcasm/screened.parquet",
        tables="results/sarcasm/consequences.parquet",
        screen=SCREEN,
    output:
        table="results/sarcasm/captioned/captions.parquet",
        csv="results/sarcasm/captioned/captions.csv",
        page="results/sarcasm/captioned/gallery.html",
    log:
        "results/logs/sarcasm/captioned.log",
    params:
        **call(
            "report.steps.captioned",
            method=shown_sarcasm(sarcasm.captioner),
            places=1,
            sarcastic=True,
            **PAGE,
        ),
