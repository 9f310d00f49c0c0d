# Pages, the captions that are handed over, and what hosted models cost.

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


# Every method's captions, and the chain behind each.
use rule picture_step as gallery with:
    input:
        images="results/images.parquet",
        captions=later(captions_in, "2"),
        winners=later(winners_in, "2"),
        tables=later(tables_behind, study.methods),
        penalty=plan.penalty(later(marked_model, study.methods)),
        scores="results/table2.parquet",
        screen=SCREEN,
    output:
        page=report("results/gallery.html", caption="../resources/report/gallery.rst", category="Gallery"),
    log:
        "results/logs/gallery.log",
    params:
        **call("report.steps.gallery", methods=later(all_shown), sarcastic=False, **PAGE),


# The screened captions with their reasons, ready to hand on.
use rule picture_step as captioned with:
    input:
        images="results/images.parquet",
        screened="results/screened.parquet",
        winners=later(plan.winners, [CAPTIONER]),
        tables=later(tables_behind, [CAPTIONER], ["scene"]),
        penalty=plan.penalty(later(marked_model, [CAPTIONER])),
        screen=SCREEN,
    output:
        table="results/captioned/captions.parquet",
        csv="results/captioned/captions.csv",
        page="results/captioned/gallery.html",
    log:
        "results/logs/captioned.log",
    params:
        **call(
            "report.steps.captioned",
            method=later(shown, CAPTIONER),
            places=PLACES,
            sarcastic=False,
            **PAGE,
        ),


# An upper estimate of what Table 2 costs in hosted models, as if nothing were cached.
use rule local_step as cost_estimate with:
    input:
        images="results/images.parquet",
    output:
        csv="results/cost_estimate.csv",
    log:
        "results/logs/cost_estimate.log",
    params:
        **call(
            "report.steps.cost_estimate",
            planned=later(planned_calls, study),
            resolution_pictures=settings.resolution_pictures,
        ),


# Tokens and dollars for each step, from the ledger. Every run that spends renews this file too.
use rule local_step as cost with:
    input:
        records=plan.records,
    output:
        csv="results/cost.csv",
    log:
        "results/logs/cost.log",
    params:
        **call("report.steps.cost", watched=later(file_stamp, ledger_file(settings.cache))),
