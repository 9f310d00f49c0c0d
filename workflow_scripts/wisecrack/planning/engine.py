"""The little that planning needs of Snakemake, which the Snakefile hands over."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Wildcards = Any
Files = Mapping[str, str | list[str]]


@dataclass(frozen=True)
class Engine:
    workflow: Any
    checkpoints: Any
    ancient: Callable[[str], str]  # marks an input whose being remade is no reason to rerun

    def outputs(self, checkpoint: str, **wildcards: str) -> Any:
        """Until that rule has run, Snakemake puts off whatever asks for them."""
        return getattr(self.checkpoints, checkpoint).get(**wildcards).output

    def index(self, checkpoint: str, **wildcards: str) -> Any:
        """What that rule decided."""
        return json.loads(Path(self.outputs(checkpoint, **wildcards)["index"]).read_bytes())
