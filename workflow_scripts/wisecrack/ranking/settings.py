"""The config's `pooled`."""

from typing import Any

from pydantic import model_validator

from wisecrack.fields import Count, Section

REMOVED = ("weights", "fluency", "stock_phrases")


class Pooled(Section):
    samples: Count

    @model_validator(mode="before")
    @classmethod
    def _has_no_removed_key(cls, given: Any) -> Any:
        if isinstance(given, dict) and (keys := [key for key in REMOVED if key in given]):
            raise ValueError(f"the writer now chooses among a pool's candidates, so delete {', '.join(keys)}")
        return given
