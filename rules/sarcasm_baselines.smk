# What EGRM is compared with, and the CBARTs that can write for it.


include: "functions/sarcasm_baselines.smk"


# The reversed caption, and a sentence from a corpus about its consequence.
use rule model_step as sc_r3 with:
    input:
        images=SARCASM.pictures,
        lexicons="results/datasets/lexicons.parquet",
        consequences=SARCASM.own("sarcasm/consequences"),
        contradiction=plan.model(sarcasm.contradiction),
    output:
        table=SARCASM.table("sarcasm/captions/{method}"),
    log:
        SARCASM.log("sarcasm/captions/{method}"),
    wildcard_constraints:
        method=sarcasm_methods("r3"),
    params:
        **call("sarcasm.baseline_steps.sc_r3", corpus=tracked(sarcasm.corpus), watched=word_lists),


# The four stages of MTS, on today's models.
use rule model_step as sc_mts with:
    input:
        images=SARCASM.pictures,
        lexicons="results/datasets/lexicons.parquet",
        first_sentences=SARCASM.own("sarcasm/first_sentences"),
        sentiment=plan.model(sarcasm.sentiment_classifier),
        writer=plan.model(sarcasm.rewriter),
    output:
        table=SARCASM.table("sarcasm/captions/{method}"),
    log:
        SARCASM.log("sarcasm/captions/{method}"),
    wildcard_constraints:
        method=sarcasm_methods("mts"),
    params:
        **call(
            "sarcasm.baseline_steps.sc_mts",
            corpus=tracked(sarcasm.corpus),
            praise=plan.prompt(sarcasm.rewriter, "mts_praise", "keywords"),
            synthesis=plan.prompt(sarcasm.rewriter, "mts_synthesis", "praise", "situation"),
            seed=settings.seed,
            watched=word_lists,
        ),


# Pictures with sarcastic captions to learn from, less any that the table is scored on.
use rule picture_step as sarcasm_pairs with:
    input:
        dataset=f"results/datasets/{PAIRS_DATASET}.parquet" if PAIRS_DATASET else [],
        held_out="results/sarcasm/images.parquet",
    output:
        table="results/sarcasm/pairs/captions.parquet",
        images="results/sarcasm/pairs/images.parquet",
    log:
        "results/logs/sarcasm/pairs.log",
    params:
        **call(
            "sarcasm.baseline_steps.pairs",
            source=PAIRED_PICTURES,
            table=tracked(None if PAIRS_DATASET else sarcasm.pairs.captions or DEMO_SARCASM),
            watched=None if PAIRS_DATASET else later(PAIRED_PICTURES.digest),
        ),


# A caption from the captioner that learned from those.
use rule model_step as tuned_sarcasm with:
    input:
        images=SARCASM.pictures,
        writer=plan.model(by("method", model_of_tuned)),
        adapter=plan.adapter(by("method", adapter_of_tuned)),
    output:
        table=SARCASM.table("sarcasm/captions/{method}"),
    log:
        SARCASM.log("sarcasm/captions/{method}"),
    wildcard_constraints:
        method=sarcasm_methods("tuned"),
    params:
        **call("sarcasm.baseline_steps.tuned", prompt=by("method", prompt_of_tuned), seed=settings.seed),


# A chain's captions, as a row beside the paper's.
use rule step as chain_as_sarcasm with:
    input:
        images=SARCASM.pictures,
        captions="results/captions/{method}.parquet",
    output:
        table=SARCASM.table("sarcasm/captions/{method}"),
    log:
        SARCASM.log("sarcasm/captions/{method}"),
    wildcard_constraints:
        method=sarcasm_methods("chain"),
    localrule: True
    params:
        **call("sarcasm.baseline_steps.chain"),


# Download the text that a CBART is trained on, or find its file.
use rule step as corpus with:
    input:
        records=plan.records,
    output:
        table="results/datasets/corpora/{cbart}.parquet",
    log:
        "results/logs/datasets/corpora/{cbart}.log",
    wildcard_constraints:
        cbart=any_of(sarcasm.cbart),
    localrule: True
    params:
        **call(
            "sarcasm.cbart.steps.corpus", source=by("cbart", corpus_of), watched=by("cbart", stamp_of_corpus)
        ),


# Train a CBART, which then serves like any other model.
use rule training_step as cbart with:
    input:
        base=plan.model(by("cbart", base_of)),
        corpus="results/datasets/corpora/{cbart}.parquet",
    output:
        table="results/checkpoints/{cbart}.parquet",
        loss="results/sarcasm/cbart/{cbart}.parquet",
    log:
        "results/logs/checkpoints/{cbart}.log",
    wildcard_constraints:
        cbart=any_of(sarcasm.cbart),
    params:
        **call(
            "sarcasm.cbart.steps.cbart",
            name=by("cbart"),
            recipe=by("cbart", sarcasm.cbart.get),
            seed=settings.seed,
        ),
