# The searches of IRCoT's Figures 8 to 11. Each point is a method, which the other rules make.


include: "functions/sweeps.smk"


# Each point's scores on the dev pictures that every point captioned.
use rule model_step as sweep_scores with:
    input:
        images=HUMOR.pictures,
        captions=later(captions_of_points),
        ngrams="results/coco/ngrams.parquet",
        grounding=plan.model(settings.metrics.grounding),
    output:
        table="results/sweeps.parquet",
        csv="results/sweeps.csv",
        by_seed_table="results/sweeps_by_seed.parquet",
        by_seed_csv="results/sweeps_by_seed.csv",
    log:
        "results/logs/sweeps.log",
    params:
        **call(
            "evaluation.steps.sweeps",
            points=[
                {"search": point.search, "values": point.values, "methods": point.methods}
                for point in study.points
            ],
            metric=settings.sweeps.metric,
            tokenizer=TOKENIZER,
            seed=settings.seed,
            watched=HUMOR.learned,
        ),


# The best point of each search, which Table 2 waits for if it is to use them.
checkpoint winners:
    input:
        sweeps="results/sweeps.parquet",
    output:
        index="results/winners.json",
    log:
        "results/logs/winners.log",
    localrule: True
    conda:
        ENV
    params:
        **call("evaluation.steps.winners", searches=study.searches),
    script:
        STEP


# One search, with intervals.
use rule step as figure with:
    input:
        sweeps="results/sweeps.parquet",
    output:
        plot=report("results/figures/{search}.png", category="Searches"),
    log:
        "results/logs/figures/{search}.log",
    wildcard_constraints:
        search=any_of(study.searches),
    localrule: True
    params:
        **call("report.steps.figure", search=by("search"), varied=by("search", varied_in)),


# The table of the searches, and all their figures.
rule sweeps:
    input:
        expand("results/figures/{search}.png", search=study.searches),
