# The inputs and params that ../safety.smk works out.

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
