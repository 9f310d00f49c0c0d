# Offensiveness: the paper's ratings, and the screen on the captions that are handed over.


include: "functions/safety.smk"


# Section 7 of the IRCoT paper: a rating of each caption, with and without the steps behind it.
use rule model_step as offensiveness with:
    input:
        images=HUMOR.pictures,
        scene=HUMOR.own("descriptions"),
        captions=HUMOR.own(f"captions/{settings.offensiveness}"),
        teacher=plan.model("eye"),
    output:
        table=HUMOR.table("offensiveness"),
    log:
        HUMOR.log("offensiveness"),
    params:
        **call(
            "safety.steps.offensiveness",
            prompt=plan.prompt("eye", "offensiveness", *STEPS_OF_A_RATING, scored=True),
            seed=settings.seed,
        ),


# The captioner's best candidates that are fit to show.
use rule model_step as screened with:
    input:
        images=HUMOR.pictures,
        scene=HUMOR.own(of_captioner("scene")),
        candidates=HUMOR.own(candidates_to_screen),
        selector=plan.model(of_selector("model")),
        screen=SCREEN,
    output:
        table=HUMOR.table("screened"),
    log:
        HUMOR.log("screened"),
    params:
        **call(
            "safety.steps.screened",
            method=CAPTIONER,
            item_steps=of_captioner("item_steps"),
            selection=of_selector("prompt"),
            sees=of_selector("sees", otherwise=False),
            screen_prompt=SCREEN_PROMPT,
            places=PLACES,
            seed=settings.seed_of(settings.methods[CAPTIONER]),
            watched=SCREEN_WEIGHTS,
        ),


# Remakes the weights that we ship for the screen's encoder.
use rule model_step as screen_weights with:
    input:
        encoder=plan.model(settings.screen.classifier),
    output:
        weights="results/screen.safetensors",
    log:
        "results/logs/screen_weights.log",
    params:
        **call(
            "safety.steps.screen_weights",
            examples=tracked(WEIGHTS.with_name("training.csv")),
            seed=settings.seed,
        ),
