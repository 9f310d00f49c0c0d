"""How each sarcastic caption came about, in the terms that the gallery shows a chain in."""

import polars as pl

WORDING = {
    "description": "Sentimental caption",
    "incongruity": "Consequence",
    "resolutions": "Keywords",
    "resolution": "Keyword set",
}


def as_scenes(consequences: pl.DataFrame) -> pl.DataFrame:
    return consequences.select(
        "image_id", "status", "reason", description="sentiment", incongruity="consequence", corrected=False
    )


def with_resolution(table: pl.DataFrame) -> pl.DataFrame:
    keywords = pl.col("keywords").list.join(", ") if "keywords" in table.columns else pl.lit(None, pl.String)
    return table.with_columns(resolution=keywords)
