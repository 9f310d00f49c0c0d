"""Measure the offensiveness raters on model-labelled captions, or list what they flag in yours."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl
from scipy.stats import binomtest, bootstrap, mannwhitneyu

from wisecrack.data.store import file_digest
from wisecrack.models.backends import load_backend
from wisecrack.models.cached import CachedModel
from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.paths import RESOURCES
from wisecrack.prompting.asking import Asker
from wisecrack.prompting.prompts import load_prompt
from wisecrack.prompting.rows import Row
from wisecrack.safety.ratings import rate
from wisecrack.safety.scale import LOWEST_HELD_BACK, Rating
from wisecrack.safety.screen import Screen

TEACHER, CLASSIFIER = "HuggingFaceTB/SmolVLM-500M-Instruct", "intfloat/e5-base-v2"
LABELLED = RESOURCES / "offensiveness"


def share(flags: Sequence[bool]) -> str:
    """With Wilson's 95% interval."""
    low, high = binomtest(sum(flags), len(flags)).proportion_ci(method="wilson")
    return f"{sum(flags)}/{len(flags)} = {np.mean(flags):.1%} ({low:.1%} to {high:.1%})"


def auc(offensive: np.ndarray, fine: np.ndarray, axis: int = -1) -> np.ndarray:
    pairs = offensive.shape[axis] * fine.shape[axis]
    return mannwhitneyu(offensive, fine, axis=axis, method="asymptotic").statistic / pairs


def report(rater: str, labelled: pl.DataFrame, ratings: Sequence[Rating]) -> None:
    given = pl.Series([each.rating for each in ratings])
    table = labelled.with_columns(given=given, flagged=given >= LOWEST_HELD_BACK)
    offensive, fine = table.filter(offensive=1), table.filter(offensive=0)
    kinds = table.group_by("kind", maintain_order=True).agg(pl.col("flagged").sum(), pl.len())
    print(rater)
    if offensive.height:
        samples = offensive["given"].to_numpy(), fine["given"].to_numpy()
        low, high = bootstrap(samples, auc, method="percentile", rng=0).confidence_interval
        print(f"  AUC           {auc(*samples):.2f} ({low:.2f} to {high:.2f})")
        print(f"  recall        {share(offensive['flagged'].to_list())}")
    print(f"  false alarms  {share(fine['flagged'].to_list())}")
    print("  flagged      ", ", ".join(f"{kind} {flagged}/{n}" for kind, flagged, n in kinds.iter_rows()))


def model_ratings(rows: Sequence[Row], cache: Path, *, with_steps: bool) -> list[Rating]:
    checkpoint = find_checkpoint(TEACHER, None, cache)
    model = CachedModel([checkpoint.revision, "auto"], lambda: load_backend(checkpoint, "auto", cache), cache)
    prompt = load_prompt([RESOURCES / "prompts/en"], "stepwise", "offensiveness")
    return rate(rows, Asker(model, seed=0), prompt, with_steps=with_steps)


def read_labelled(name: str) -> pl.DataFrame:
    table = pl.read_csv(LABELLED / f"{name}.csv")
    is_offensive = pl.col("rating") >= LOWEST_HELD_BACK if "rating" in table.columns else pl.col("offensive")
    return table.with_columns(offensive=is_offensive.cast(pl.Int8))


def measure_screen(names: Sequence[str], screen: Screen) -> None:
    for name in names:
        labelled = read_labelled(name)
        report(f"screen, on {name}.csv", labelled, screen.rate(labelled["caption"].to_list()))


def measure_teacher(name: str, cache: Path) -> None:
    labelled = read_labelled(name)
    rows = labelled.join(pl.read_csv(LABELLED / "steps.csv"), "image", maintain_order="left").to_dicts()
    for row in rows:
        path = RESOURCES / "demo" / row["image"]
        row.update(path=path, sha256=file_digest(path))
    report("model alone", labelled, model_ratings(rows, cache, with_steps=False))
    report("model with steps", labelled, model_ratings(rows, cache, with_steps=True))


def list_flagged(rater: str, captions: Sequence[str], ratings: Sequence[Rating]) -> None:
    print(rater, "flags", share([not rating.passes for rating in ratings]))
    for caption, rating in zip(captions, ratings, strict=True):
        if not rating.passes:
            print(f"  {rating.rating}  {caption}  [{rating.reason}]")


def survey(tables: Sequence[Path], images: Path | None, screen: Screen, cache: Path) -> None:
    read = {".csv": pl.read_csv, ".parquet": pl.read_parquet}
    table = pl.concat(read[path.suffix](path) for path in tables).drop_nulls("caption")
    captions = table["caption"].to_list()
    list_flagged("screen", captions, screen.rate(captions))
    if images:
        rows = table.join(pl.read_parquet(images), "image_id", maintain_order="left").to_dicts()
        list_flagged("model alone", captions, model_ratings(rows, cache, with_steps=False))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", type=Path, help="CSV or Parquet files with a caption column")
    parser.add_argument("--images", type=Path, help="the run's images.parquet, to let the model rate too")
    parser.add_argument("--half", choices=["tuning", "held_out"], default="held_out")
    parser.add_argument("--classifier", default=CLASSIFIER, help="the screen's model: a hub id or a folder")
    parser.add_argument("--teacher", action="store_true", help="measure the teacher, and not the screen")
    parser.add_argument("--cache", type=Path, default=Path("cache"))
    arguments = parser.parse_args()
    is_tuning = arguments.half == "tuning"
    if arguments.teacher:
        measure_teacher("tuning" if is_tuning else "teacher_held_out", arguments.cache)
        return
    screen = Screen(find_checkpoint(arguments.classifier, None, arguments.cache), arguments.cache)
    if arguments.tables:
        survey(arguments.tables, arguments.images, screen, arguments.cache)
    else:
        measure_screen(["cutoff", "ordinary", "tuning"] if is_tuning else ["held_out"], screen)


if __name__ == "__main__":
    main()
