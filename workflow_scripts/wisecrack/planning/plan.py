"""The one object that the rules consult."""

import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from wisecrack.errors import WisecrackError
from wisecrack.planning.jobs import Jobs
from wisecrack.planning.layers import load_settings, read_config
from wisecrack.planning.needs import Needs
from wisecrack.planning.settings import Settings
from wisecrack.planning.study import Study

LOCAL_CONFIG = Path("config.yaml")
RECORDS_STAMP = Path(".snakemake", "wisecrack")


class Plan:
    def __init__(self, settings: Settings) -> None:
        study = Study(settings)
        self.settings = settings
        self.needs = Needs(study)
        self.jobs = Jobs(study)
        self.models = _any_of(settings.models)
        self.adapters = _any_of(settings.adapters)
        # Snakemake knows of a changed setting only from its own records. Without them it would take old
        # results for current, so the first rules depend on a file that is lost and remade with them.
        self.records = str(RECORDS_STAMP)
        if not RECORDS_STAMP.exists():
            RECORDS_STAMP.parent.mkdir(exist_ok=True)
            RECORDS_STAMP.touch()

    def methods(self, kind: str) -> str:
        return _any_of(name for name, method in self.settings.methods.items() if method.kind == kind)


def _any_of(names: Iterable[str]) -> str:
    """A wildcard constraint."""
    return "|".join(map(re.escape, names)) or "(?!)"


def plan_or_exit(config: Mapping[str, Any], *, read_local_config: bool) -> Plan:
    """Snakemake would bury an exception's message in a traceback, so a fault ends the process here."""
    try:
        local = read_config(LOCAL_CONFIG) if read_local_config and LOCAL_CONFIG.is_file() else {}
        return Plan(load_settings(local, config))
    except WisecrackError as error:
        sys.exit(f"Error: {error}")
