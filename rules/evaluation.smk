# The tables of scores and of votes, and a judge's verdicts.


include: "functions/evaluation.smk"


# In how many of COCO's pictures each n-gram occurs, which SelfCIDEr weighs by.
use rule step as coco_ngrams with:
    input:
        coco=COCO,
        records=plan.records,
    output:
        table="results/coco/ngrams.parquet",
    log:
        "results/logs/coco/ngrams.log",
    params:
        **call("evaluation.steps.coco_ngrams", source=ngram_source, tokenizer=TOKENIZER),


# Each method's scores on the pictures that every method captioned.
use rule model_step as table2 with:
    input:
        captions=later(captions_in, "2"),
        winners=later(winners_in, "2"),
        images="results/images.parquet",
        ngrams="results/coco/ngrams.parquet",
        grounding=plan.model(settings.metrics.grounding),
        funniness="results/funniness.parquet" if settings.judge.model else [],
    output:
        table="results/table2.parquet",
        csv=report("results/table2.csv", caption="../resources/report/table.rst", category="Tables"),
        differences_table="results/table2_differences.parquet",
        differences_csv=report(
            "results/table2_differences.csv",
            caption="../resources/report/differences.rst",
            category="Tables",
        ),
    log:
        "results/logs/table2.log",
    params:
        **call(
            "evaluation.steps.table",
            labels=later(labels_in, "2"),
            left_out=later(left_out_of, "2"),
            tokenizer=TOKENIZER,
            baseline=settings.metrics.baseline,
            seed=settings.seed,
        ),


# The same for the methods of Table 1.
use rule table2 as table1 with:
    input:
        captions=later(captions_in, "1"),
        winners=later(winners_in, "1"),
        images="results/images.parquet",
        ngrams="results/coco/ngrams.parquet",
        grounding=plan.model(settings.metrics.grounding),
    output:
        table="results/table1.parquet",
        csv=report("results/table1.csv", caption="../resources/report/table.rst", category="Tables"),
        differences_table="results/table1_differences.parquet",
        differences_csv=report(
            "results/table1_differences.csv",
            caption="../resources/report/differences.rst",
            category="Tables",
        ),
    log:
        "results/logs/table1.log",
    params:
        **params(labels=later(labels_in, "1"), left_out=later(left_out_of, "1")),


# Tables 3 and 4: what people voted for.
use rule step as votes with:
    input:
        captions=by("number", captions_in),
        winners=by("number", winners_in),
        images="results/images.parquet",
    output:
        table="results/table{number}.parquet",
        csv="results/table{number}.csv",
    log:
        "results/logs/table{number}.log",
    wildcard_constraints:
        number="3|4",
    localrule: True
    params:
        **call(
            "voting.steps.votes",
            task=by("number", {"3": "best", "4": "pair"}.get),
            folder=settings.voting.folder,
            labels=by("number", labels_in),
            pictures=settings.voting.pictures,
            seed=settings.seed,
            watched=later(stamp_of_votes, settings.voting.folder),
        ),


# How often the judge prefers each method's caption to the baseline's, and how often it agrees with the crowd.
use rule model_step as judge with:
    input:
        unpack(judge_and_ratings),
        captions=later(captions_in, "2"),
        winners=later(winners_in, "2"),
        images="results/images.parquet",
    output:
        table="results/judge.parquet",
        csv="results/judge.csv",
    log:
        "results/logs/judge.log",
    params:
        **call("evaluation.funniness.judge", baseline=baseline_to_judge, **JUDGING),


# How often it prefers each method's group of captions to groups of people's, or else to the baseline's.
use rule model_step as funniness with:
    input:
        unpack(judge_and_ratings),
        captions=later(captions_in, "2"),
        candidates=later(candidates_to_judge),
        winners=later(winners_in, "2"),
        images="results/images.parquet",
    output:
        table="results/funniness.parquet",
        csv="results/funniness.csv",
    log:
        "results/logs/funniness.log",
    params:
        **call(
            "evaluation.funniness.funniness",
            group_prompt=plan.prompt(GROUP_JUDGE, "judge_groups", "captions", scored=True),
            labels=later(labels_in, "2"),
            group_size=settings.judge.group_size,
            baseline=settings.metrics.baseline,
            **JUDGING,
        ),
