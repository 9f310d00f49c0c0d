"""The config's `pooled`."""

import logging
from typing import Any

from pydantic import model_validator

from wisecrack.fields import Count, Section

REMOVED = ("weights", "fluency", "stock_phrases")

log = logging.getLogger(__name__)


class Pooled(Section):
    samples: Count

    @model_validator(mode="before")
    @classmethod
    def _without_removed_keys(cls, given: Any) -> Any:
        if isinstance(given, dict) and (keys := [key for key in REMOVED if key in given]):
            log.warning("Warning: the writer chooses among a pool, so pooled ignores %s", ", ".join(keys))
            return {key: value for key, value in given.items() if key not in keys}
        return given
