# The inputs and params that ../evaluation.smk works out.

from wisecrack.evaluation.metrics import TEXT_METRICS
from wisecrack.evaluation.settings import RANKER
from wisecrack.paths import NGRAM_COUNTS, RANKER_WEIGHTS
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


JUDGE = settings.judging_model
GROUP_JUDGE = JUDGE if settings.judge.group_size > 1 else None
# The ranker that we ship needs no ratings. A model needs them to be measured, unless the user does without.
JUDGE_HAS_RATINGS = bool(
    settings.ranker.ratings or "contest" in study.datasets or (JUDGE and settings.judge.crowd_pairs)
)


def judge_and_ratings(wildcards):
    if JUDGE:
        judge = later(study.looking, "judge.model", JUDGE)
    else:
        judge = plan.english("the crowd ranker", settings.ranker.encoder)
    files = {"judge": plan.model(judge)(wildcards)}
    if JUDGE_HAS_RATINGS:
        files["ratings"] = "results/ratings.parquet"
    if JUDGE_HAS_RATINGS and not JUDGE:
        files |= {"folds": "results/ranker/folds.safetensors", "held_out": "results/ranker/held_out.parquet"}
    return files


def candidates_to_judge():
    having = {*chains.methods, *settings.of_kind("pooled", "file")} if settings.judge.group_size > 1 else ()
    return [f"results/candidates/{method}.parquet" for method in study.methods if method in having]


def chosen_by_judge():
    def chooser(method):
        own = chains.selection(method).model if method in chains.selecting else None
        return settings.model_name(own or settings.methods[method].chosen_by or "")

    return [method for method in study.methods if chooser(method) == settings.model_name(JUDGE or RANKER)]


def shipped_ranker():
    names = (RANKER_WEIGHTS.name, "accuracy.csv", "learned.parquet")
    return (
        None if JUDGE or JUDGE_HAS_RATINGS else [Tracked.of(RANKER_WEIGHTS.with_name(name)) for name in names]
    )


# What both rules that ask the judge pass on.
JUDGING = {
    "prompt": plan.prompt(JUDGE, "judge", "captions", scored=True),
    "chosen_by_judge": later(chosen_by_judge),
    "pairs": settings.judge.crowd_pairs,
    "seed": settings.seed,
    "watched": later(shipped_ranker),
}
