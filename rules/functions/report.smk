# The inputs and params that ../report.smk works out.

from wisecrack.data.folders import file_stamp
from wisecrack.data.store import file_digest
from wisecrack.models.hosted.ledger import ledger_file
from wisecrack.paths import RESOURCES
from wisecrack.safety.screen import WEIGHTS
from wisecrack.workflow.estimate import planned_calls


def page_parts(wildcards):
    return [file_digest(path) for path in [*sorted((RESOURCES / "gallery").iterdir()), WEIGHTS]]


# What the rules of all pages pass on.
PAGE = {"screen_prompt": SCREEN_PROMPT, "seed": settings.seed, "watched": page_parts}


def penalised_models(method):
    steps = settings.steps_of(plan.run_as(method))
    return [settings.model_of(step) for step in steps if settings.is_penalised(step)]


def marked_model(methods):
    """A gallery marks the penalty words of one model."""
    return next((model for method in methods for model in penalised_models(method)), None)


def shown(method):
    title = study.title(method, plan.run_as(method))
    return {
        "name": method,
        "title": title,
        "penalised": bool(penalised_models(method)),
        **vars(chains.outline(method)),
    }


def all_shown():
    return [shown(method) for method in study.methods]


def tables_behind(methods, parts=("scene", "items", "candidates")):
    tables = dict.fromkeys(getattr(chains.outline(method), part) for method in methods for part in parts)
    return [file for table in tables if table for file in HUMOR.each(table)]
