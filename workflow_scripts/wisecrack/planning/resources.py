"""What a rule asks of the machine or the cluster."""

from typing import Any, Literal

from wisecrack.planning.engine import Engine
from wisecrack.planning.settings import Settings

Work = Literal["inference", "training", "pictures"]


class Resources:
    def __init__(self, settings: Settings, engine: Engine, work: Work) -> None:
        self.threads = engine.workflow.cores
        self.resources: dict[str, Any] = {"mem_mb": 4000}
