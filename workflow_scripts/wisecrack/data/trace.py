"""Every prompt that a job put to a model, with the raw reply: what `wisecrack why` reads."""

from pathlib import Path
from typing import Any

import polars as pl

SAMPLING = pl.Struct(
    {
        "max_tokens": pl.Int64(),
        "temperature": pl.Float64(),
        "top_p": pl.Float64(),
        "top_k": pl.Int64(),
        "stop": pl.List(pl.String()),
    }
)
SCHEMA = pl.Schema(
    {
        **dict.fromkeys(["sha256", "step", "model", "prompt_name", "prompt", "opening"], pl.String()),
        "picture_shown": pl.Boolean(),
        "sampling": SAMPLING,
        "beta": pl.Float64(),
        **dict.fromkeys(["seed", "attempt"], pl.Int64()),
        "reply": pl.String(),
        **dict.fromkeys(["cut_off", "refused"], pl.Boolean()),
        "score": pl.Float64(),  # of a reply that was given to the model, to be scored
    }
)


class Trace:
    def __init__(self) -> None:
        self.exchanges: list[dict[str, Any]] = []

    def add(self, **exchange: Any) -> None:
        self.exchanges.append({"step": exchange.get("prompt_name")} | exchange)

    def table(self) -> pl.DataFrame:
        return pl.DataFrame({name: [each.get(name) for each in self.exchanges] for name in SCHEMA}, SCHEMA)


def trace_file(results: Path, table: str) -> Path:
    return results / "traces" / f"{table}.parquet"
