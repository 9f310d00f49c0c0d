# The inputs and params that ../evaluation.smk works out.

from wisecrack.evaluation.metrics import TEXT_METRICS
from wisecrack.paths import NGRAM_COUNTS
from wisecrack.voting.stamp import stamp as stamp_of_votes

TOKENIZER = settings.metrics.tokenizer


def ngram_source(wildcards):
    if TOKENIZER == "ptb":
        study.require_english("the ptb tokenizer")
    return background(NGRAM_COUNTS.get(TOKENIZER))


def captions_in(number):
    return [f"results/captions/{method}.parquet" for method in study.rows_of(number)]


def winners_in(number):
    return plan.winners(study.rows_of(number))


def labels_in(number):
    return [(method, study.paper_label(method, plan.run_as(method))) for method in study.rows_of(number)]


def left_out_of(number):
    return [method for method in study.listed_in(number) if method not in study.rows_of(number)]


def baseline_to_judge(wildcards):
    if settings.metrics.baseline not in study.methods or len(study.methods) < 2:
        raise WisecrackError("config: the judge needs metrics.baseline and another method in table2")
    return settings.metrics.baseline
