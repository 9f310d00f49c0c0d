"""The one object that the rules consult."""

import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from wisecrack.errors import WisecrackError
from wisecrack.planning.jobs import Jobs
from wisecrack.planning.layers import load_settings, read_config
from wisecrack.planning.needs import Needs
from wisecrack.planning.settings import Settings
from wisecrack.planning.study import Study

LOCAL_CONFIG = Path("config.yaml")


class Plan:
    def __init__(self, settings: Settings) -> None:
        study = Study(settings)
        self.settings = settings
        self.needs = Needs(study)
        self.jobs = Jobs(study)

    def methods_matching(self, kind: str) -> str:
        """A wildcard constraint for the methods of one kind."""
        names = [name for name, method in self.settings.methods.items() if method.kind == kind]
        return "|".join(map(re.escape, names)) or "(?!)"


def plan_or_exit(config: Mapping[str, Any], *, read_local_config: bool) -> Plan:
    """Snakemake would bury an exception's message in a traceback, so a fault ends the process here."""
    try:
        local = read_config(LOCAL_CONFIG) if read_local_config and LOCAL_CONFIG.is_file() else {}
        return Plan(load_settings(local, config))
    except WisecrackError as error:
        sys.exit(f"Error: {error}")
