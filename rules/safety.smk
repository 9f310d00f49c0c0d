# Offensiveness: the paper's ratings, and the screen on the captions that are handed over.

from wisecrack.safety.screen import WEIGHTS

CAPTIONER = settings.captioner
STEPS_OF_A_RATING = ("caption", "description", "incongruity", "resolution")
# The screen is the eye, asked a prompt, or a classifier.
SCREEN_PROMPT = plan.prompt(
    "eye" if settings.screen.by == "teacher" else None, "offensiveness", *STEPS_OF_A_RATING, scored=True
)
CLASSIFIER = plan.english("the screen's classifier", settings.screen.classifier)
SCREEN = plan.model({"classifier": CLASSIFIER, "teacher": "eye", "none": None}[settings.screen.by])
SCREEN_WEIGHTS = tracked(WEIGHTS)
PLACES = chains.places(CAPTIONER)


def candidates_to_screen(wildcards):
    """Further samples of a chain without a count cost something, and serve only the screen."""
    kind = settings.methods[CAPTIONER].kind
    has_many = CAPTIONER in chains.selecting
    is_sampled = kind in ("direct", "chain") and settings.screen.by != "none"
    return f"{'candidates' if has_many or is_sampled else 'captions'}/{CAPTIONER}"


def of_captioner(fact):
    return fact_of(later(chains.outline, CAPTIONER), fact)


def of_selector(fact, otherwise=None):
    if CAPTIONER not in chains.selecting:
        return otherwise
    return fact_of(later(chains.selection, CAPTIONER), fact)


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
