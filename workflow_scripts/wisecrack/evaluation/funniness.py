"""The steps that ask a judge: win rates against people's captions, and against the baseline's."""

import math
import random
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl
from scipy.stats import binomtest

from wisecrack.data.artifacts import read_artifact
from wisecrack.data.job import Job
from wisecrack.errors import WisecrackError
from wisecrack.evaluation.bench import Bench
from wisecrack.evaluation.comparison import Comparison
from wisecrack.evaluation.judge import share_won
from wisecrack.evaluation.judges import Duel
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.rows import IS_OK, picture_of
from wisecrack.ranking.crowd.bands import BANDS, bands

Groups = Mapping[str, Sequence[str]]  # captions by their picture's sha256


def judge(
    job: Job, prompt: Prompt | None, baseline: str, chosen_by_judge: list[str], pairs: int, seed: int
) -> None:
    """Each method's one caption against the baseline's."""
    comparison = Comparison(job)
    bench, groups = Bench(job, comparison.pictures, prompt, pairs, seed), _groups(job, comparison, 1)
    rows = [
        {"method": row["method"], "baseline": row["against"]} | row | bench.merit()
        for row in _verdicts(bench, comparison, groups, {baseline: groups[baseline]}, None, chosen_by_judge)
    ]
    job.write_twins(_table(rows).drop("against", "group_size", "p_vs_baseline"))


def funniness(
    job: Job,
    prompt: Prompt | None,
    group_prompt: Prompt | None,
    labels: list[tuple[str, str | None]],
    baseline: str | None,
    chosen_by_judge: list[str],
    group_size: int,
    pairs: int,
    seed: int,
) -> None:
    comparison = Comparison(job)
    groups = _groups(job, comparison, group_size)
    largest = max((len(group) for own in groups.values() for group in own.values()), default=1)
    bench = Bench(job, comparison.pictures, prompt, pairs, seed, group_prompt, largest)
    baseline = baseline if baseline in groups else next(iter(groups))
    if not (bench.rated or len(groups) > 1):
        raise WisecrackError(
            f"there is nothing to set {baseline} against: no test picture has rated captions; "
            "name a table of them as ranker.ratings, or add a method to table2"
        )
    if bench.rated:
        rivals, paired_with = _people(bench.rated, seed), baseline
    else:
        rivals, paired_with = {baseline: groups[baseline]}, None
    verdicts = _verdicts(bench, comparison, groups, rivals, paired_with, chosen_by_judge)
    table = _table([row | bench.merit(with_groups=True) for row in verdicts])
    label = pl.col("method").replace_strict(dict(labels), return_dtype=pl.String)
    job.write_twins(table.insert_column(1, label.alias("paper_label")))


def _groups(job: Job, comparison: Comparison, size: int) -> dict[str, Groups]:
    """Each method's caption for a picture, and then its other candidates."""
    files, pictures = job.by_name("candidates"), comparison.pictures.select("image_id", "sha256").rows()
    groups: dict[str, Groups] = {}
    for method, captions in comparison.captions.items():
        others: dict[str, list[str]] = {}
        if method in files:
            candidates = read_artifact(files[method]).filter(IS_OK)
            others = dict(candidates.group_by("image_id").agg("caption").iter_rows())
        groups[method] = {
            sha256: list(dict.fromkeys([caption, *others.get(image_id, [])]))[:size]
            for (image_id, sha256), caption in zip(pictures, captions, strict=True)
        }
    return groups


def _people(rated: Mapping[str, pl.DataFrame], seed: int) -> dict[str, Groups]:
    """Shuffled, so that the first few of a band are a fair sample of it."""
    people: dict[str, dict[str, list[str]]] = {band: {} for band in BANDS}
    for sha256, ratings in rated.items():
        for band, captions in bands(ratings).items():
            people[band][sha256] = random.Random(f"{seed} {sha256} {band}").sample(captions, len(captions))
    return {band: groups for band, groups in people.items() if groups}


def _verdicts(
    bench: Bench,
    comparison: Comparison,
    groups: Mapping[str, Groups],
    rivals: Mapping[str, Groups],
    paired_with: str | None,
    chosen_by_judge: Sequence[str],
) -> list[dict[str, Any]]:
    """The rivals are people, and then outcomes are `paired_with` a method's, or else are the baseline."""
    pictures = [picture_of(row) for row in comparison.pictures.iter_rows(named=True)]
    rows: list[dict[str, Any]] = []
    outcomes: dict[tuple[str, str], list[float]] = {}
    for method, own in groups.items():
        for against, theirs in rivals.items():
            if theirs is own:
                continue
            duels = [
                _even(Duel(picture, own[picture.sha256], theirs[picture.sha256]))
                for picture in pictures
                if picture.sha256 in theirs
            ]
            sides = [method] if paired_with else [method, against]
            objection = bench.objection({name: comparison.captions[name] for name in sides})
            outcomes[method, against] = judged = [] if objection else bench.judge.outcomes(duels)
            rows.append(
                {
                    "method": method,
                    "against": against,
                    "n_images": len(duels),
                    "group_size": sum(len(duel.first) for duel in duels) / max(len(duels), 1),
                    "ties": judged.count(0.5),
                    "unanswered": sum(map(math.isnan, judged)),
                    **share_won(judged, "win_rate"),
                    "p": sign_test([outcome - 0.5 for outcome in judged]),
                    "p_vs_baseline": None,
                    "chosen_by_judge": method in chosen_by_judge,
                    "note": bench.note(objection),
                }
            )
    for row in rows:
        if paired_with and row["method"] != paired_with:
            ours, base = (outcomes[name, row["against"]] for name in (row["method"], paired_with))
            row["p_vs_baseline"] = sign_test([one - other for one, other in zip(ours, base, strict=False)])
    return rows


def _even(duel: Duel) -> Duel:
    """A larger group has more chances of a good caption, so it is cut to the size of the smaller."""
    size = min(len(duel.first), len(duel.second))
    return Duel(duel.picture, duel.first[:size], duel.second[:size])


def sign_test(differences: Sequence[float]) -> float | None:
    """The two-sided p-value of as many gains as losses. NaN stands for no answer."""
    if not (answered := [each for each in differences if not math.isnan(each)]):
        return None
    gains, losses = sum(each > 0 for each in answered), sum(each < 0 for each in answered)
    return float(binomtest(gains, gains + losses).pvalue) if gains + losses else 1.0


def _table(rows: list[dict[str, Any]]) -> pl.DataFrame:
    table = pl.DataFrame(rows, schema_overrides={"note": pl.String}, infer_schema_length=None)
    return table.cast({pl.Null: pl.Float64})
