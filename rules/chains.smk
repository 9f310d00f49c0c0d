# Every method that is a chain: IRCoT, the plain prompt, the chain of thought, and yours.


include: "functions/chains.smk"


# The user's own replies to any step.
use rule step as corrections with:
    input:
        images="results/images.parquet",
    output:
        table="results/corrections.parquet",
    log:
        "results/logs/corrections.log",
    localrule: True
    params:
        **call("prompting.steps.corrections", table=tracked(settings.corrections), **chains.correctable()),


# One step of a chain.
use rule model_step as chain_step with:
    input:
        images=HUMOR.pictures,
        scene=HUMOR.own(of_step("scene")),
        listed=HUMOR.own(of_step("items")),
        corrections=HUMOR.corrections if settings.corrections else [],
        model=plan.model(of_step("model")),
        adapter=plan.adapter(of_step("adapter")),
        penalty=plan.penalty(of_step("penalised_model")),
    output:
        table=HUMOR.table("{table}", like=any_of(chains.tables())),
    log:
        HUMOR.log("{table}"),
    wildcard_constraints:
        table=any_of(chains.tables("steps")),
    params:
        **call(
            "prompting.steps.ask",
            name=of_step("name"),
            prompt=of_step("prompt"),
            reply=of_step("reply"),
            count=of_step("count"),
            beta=of_step("beta"),
            sees=of_step("sees"),
            role=of_step("role"),
            corrected_as=of_step("corrected_as"),
            splits=of_step("splits"),
            sample=of_step("sample"),
            seed=of_step("seed"),
        ),


# IRCoT's step 2: what is odd in each picture, beside step 1's description of it.
use rule chain_step as descriptions with:
    wildcard_constraints:
        table=any_of(chains.tables("descriptions")),


# Its step 3 for the train and dev pictures: what penalties and resolvers learn from.
use rule chain_step as resolution_dataset with:
    wildcard_constraints:
        table=any_of(chains.tables("resolution_dataset")),


# Its step 3, the one in which the IRCoT methods differ.
use rule chain_step as resolutions with:
    wildcard_constraints:
        table=any_of(chains.tables("resolutions")),


# The last step of a chain with a count, such as IRCoT's step 4. For any other chain, several samples.
use rule chain_step as candidates with:
    wildcard_constraints:
        table=any_of(chains.tables("candidates")),


# The last step of a chain without a count.
use rule chain_step as direct_captions with:
    wildcard_constraints:
        table=any_of(table for table in chains.tables("captions") if table not in COT_TABLES),


# The same, after a plain chain of thought.
use rule chain_step as cot_captions with:
    wildcard_constraints:
        table=any_of(COT_TABLES),


# The best candidate, as in IRCoT's step 5.
use rule model_step as selection with:
    input:
        images=HUMOR.pictures,
        scene=HUMOR.own(of_selection("scene")),
        candidates=HUMOR.own("candidates/{method}"),
        model=plan.model(of_selection("model")),
    output:
        table=HUMOR.table("captions/{method}"),
    log:
        HUMOR.log("captions/{method}"),
    wildcard_constraints:
        method=any_of(chains.selecting),
    params:
        **call(
            "prompting.steps.selection",
            prompt=of_selection("prompt"),
            sees=of_selection("sees"),
            seed=of_selection("seed"),
        ),
