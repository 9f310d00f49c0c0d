import math

import polars as pl

from wisecrack.evaluation.judge import preferences, share_won
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.rows import picture_of
from wisecrack.ranking.crowd.pairs import crowd_pairs
from wisecrack.steps.askers import asker
from wisecrack.steps.comparison import Comparison
from wisecrack.steps.job import Job


def run(job: Job, prompt: Prompt, baseline: str, pairs: int, seed: int) -> None:
    comparison, judge = Comparison(job), asker(job, "judge", seed)
    rated = crowd_pairs(job.read("ratings"), pairs, seed).to_dicts() if pairs else []
    agreed = preferences([(picture_of(row), row["better"], row["worse"]) for row in rated], judge, prompt)
    merit = {
        "judge": job.models["judge"].name,
        **share_won(agreed, "judge_accuracy"),
        "crowd_pairs": len(agreed) - sum(map(math.isnan, agreed)),
    }

    pictures = [picture_of(row) for row in comparison.pictures.iter_rows(named=True)]
    rows = []
    for method, captions in comparison.captions.items():
        if method != baseline:
            against = list(zip(pictures, captions, comparison.captions[baseline], strict=True))
            outcomes = preferences(against, judge, prompt)
            counts = {
                "method": method,
                "baseline": baseline,
                "n_images": len(outcomes),
                "ties": outcomes.count(0.5),
                "unanswered": sum(map(math.isnan, outcomes)),
            }
            rows.append(counts | share_won(outcomes, "win_rate") | merit)
    table = pl.DataFrame(rows)
    job.write_twins(table)
