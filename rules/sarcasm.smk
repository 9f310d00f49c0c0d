# EGRM: extraction, generation and ranking.


include: "functions/sarcasm.smk"


# Download WordNet, SentiWordNet and a part-of-speech tagger.
use rule step as lexicons with:
    input:
        records=plan.records,
    output:
        table="results/datasets/lexicons.parquet",
    log:
        "results/logs/datasets/lexicons.log",
    localrule: True
    params:
        **call(
            "sarcasm.lexicon_steps.lexicons",
            folder=plan.english("sarcasm", sarcasm.lexicons or default_folder()),
        ),


# The pictures that get sarcastic captions.
use rule step as sarcasm_images with:
    input:
        images=plan.english("sarcasm", [] if SARCASM_DATASET else "results/images.parquet"),
        dataset=plan.english("sarcasm", SARCASM_DATASET or []),
    output:
        table="results/sarcasm/images.parquet",
    log:
        "results/logs/sarcasm/images.log",
    params:
        **call("sarcasm.steps.images"),


# The objects in each picture.
use rule model_step as tags with:
    input:
        images=SARCASM.pictures,
        tagger=plan.model(sarcasm.tagger),
    output:
        table=SARCASM.table("sarcasm/tags"),
    log:
        SARCASM.log("sarcasm/tags"),
    params:
        **call("sarcasm.steps.tags"),


# A sentimental caption, and the same with its valence reversed.
use rule model_step as first_sentences with:
    input:
        images=SARCASM.pictures,
        lexicons="results/datasets/lexicons.parquet",
        teacher=plan.model(later(study.looking, "the eye", "eye")),
    output:
        table=SARCASM.table("sarcasm/first_sentences"),
    log:
        SARCASM.log("sarcasm/first_sentences"),
    params:
        **call(
            "sarcasm.steps.reverse",
            prompt=plan.prompt("eye", "sentiment", scored=True),
            sentiments=tracked(sarcasm.sentiments),
            seed=settings.seed,
            watched=word_lists,
        ),


# What common sense says the scene leads to.
use rule model_step as consequences with:
    input:
        images=SARCASM.pictures,
        lexicons="results/datasets/lexicons.parquet",
        first_sentences=SARCASM.own("sarcasm/first_sentences"),
        consequence=plan.model(sarcasm.consequence),
    output:
        table=SARCASM.table("sarcasm/consequences"),
    log:
        SARCASM.log("sarcasm/consequences"),
    params:
        **call(
            "sarcasm.steps.consequences",
            prompt=plan.prompt(sarcasm.consequence, "consequence", "sentiment"),
            seed=settings.seed,
            watched=word_lists,
        ),


# One writer's second sentences around one kind of keywords, each with its flaw if it has one.
use rule model_step as drafts with:
    input:
        images=SARCASM.pictures,
        lexicons="results/datasets/lexicons.parquet",
        scenes=SARCASM.own(by("keywords", scenes_for)),
        tags=SARCASM.own(by("keywords", tags_for)),
        writer="results/checkpoints/{writer}.parquet",
    output:
        table=SARCASM.table("sarcasm/drafts/{keywords}/{writer}"),
    log:
        SARCASM.log("sarcasm/drafts/{keywords}/{writer}"),
    wildcard_constraints:
        keywords="both|tags|consequence",
        writer=any_of(WRITERS),
    params:
        **call(
            "sarcasm.steps.drafts",
            name=by("writer"),
            kind=by("keywords"),
            most_tags=sarcasm.most_tags,
            named_only=sarcasm.named_tags_only,
            wanted=DRAFTS_OF_A_WRITER,
            prompt=plan.prompt(by("writer", prompted_as), "second_sentence", "first_sentence", "keywords"),
            seed=settings.seed,
            watched=word_lists,
        ),


# The three factors of Equation 2, for the drafts without a flaw.
use rule model_step as sarcasm_candidates with:
    input:
        images=SARCASM.pictures,
        first_sentences=SARCASM.own("sarcasm/first_sentences"),
        drafts=SARCASM.own([f"sarcasm/drafts/{{keywords}}/{writer}" for writer in WRITERS]),
        relation=plan.model(sarcasm.relation),
        contradiction=plan.model(sarcasm.contradiction),
        grammar=plan.model(sarcasm.grammar),
    output:
        table=SARCASM.table("sarcasm/candidates/{keywords}"),
    log:
        SARCASM.log("sarcasm/candidates/{keywords}"),
    wildcard_constraints:
        keywords="both|tags|consequence",
    params:
        **call("sarcasm.steps.candidates", most=sarcasm.candidates),


# The candidate with the highest product of factors.
use rule step as ranking with:
    input:
        images=SARCASM.pictures,
        candidates=SARCASM.own(by("method", sarcastic_candidates)),
    output:
        table=SARCASM.table("sarcasm/captions/{method}"),
    log:
        SARCASM.log("sarcasm/captions/{method}"),
    wildcard_constraints:
        method=sarcasm_methods("egrm"),
    localrule: True
    params:
        **call("sarcasm.steps.ranking", weights=by("method", weights_of)),


# The captioner's best candidates that are fit to show.
use rule model_step as sarcasm_screened with:
    input:
        images=SARCASM.pictures,
        candidates=SARCASM.own(sarcastic_candidates(sarcasm.captioner)),
        screen=SCREEN,
    output:
        table=SARCASM.table("sarcasm/screened"),
    log:
        SARCASM.log("sarcasm/screened"),
    params:
        **call(
            "sarcasm.steps.screened",
            method=sarcasm.captioner,
            weights=weights_of(sarcasm.captioner),
            screen_prompt=SCREEN_PROMPT,
            seed=settings.seed,
            watched=SCREEN_WEIGHTS,
        ),
