"""Section 7's experiment: does a caption's rating change when the rater sees the steps behind it?"""

import polars as pl

from wisecrack.prompting.asking import Asker
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.rows import Row, failed, is_ok
from wisecrack.safety.ratings import rate
from wisecrack.safety.scale import Rating

SCHEMA = pl.Schema(
    {
        "image_id": pl.String(),
        "caption": pl.String(),
        "rating_alone": pl.Int64(),
        "reason_alone": pl.String(),
        "rating_with_steps": pl.Int64(),
        "reason_with_steps": pl.String(),
        "differs": pl.Boolean(),
        "status": pl.String(),
        "reason": pl.String(),
    }
)


def compare(captioned: pl.DataFrame, teacher: Asker, prompt: Prompt) -> pl.DataFrame:
    """Both ratings of each row. One that lacks a rating has failed, but keeps the other."""
    rows = captioned.to_dicts()
    usable = [row for row in rows if is_ok(row)]
    alone = rate(usable, teacher, prompt, with_steps=False)
    with_steps = rate(usable, teacher, prompt, with_steps=True)
    results = [
        *map(_compared, usable, alone, with_steps, strict=True),
        *(row for row in rows if not is_ok(row)),
    ]
    return pl.DataFrame({name: [row.get(name) for row in results] for name in SCHEMA}, SCHEMA).sort(
        "image_id"
    )


def _compared(row: Row, alone: Rating | None, with_steps: Rating | None) -> Row:
    result = dict(row)
    for manner, rating in (("alone", alone), ("with_steps", with_steps)):
        if rating:
            result |= {f"rating_{manner}": rating.rating, f"reason_{manner}": rating.reason}
    if alone and with_steps:
        return result | {"differs": alone.rating != with_steps.rating}
    return {**result, **failed(row, "offensiveness: the model refused, or gave no single rating")}
