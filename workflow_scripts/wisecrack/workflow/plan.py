"""The one object that the rules consult."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from wisecrack.workflow.engine import Engine
from wisecrack.workflow.layers import load_settings, read_config
from wisecrack.workflow.resources import Resources
from wisecrack.workflow.stage import refusing
from wisecrack.workflow.stages.counts import Counts
from wisecrack.workflow.stages.crowd import Crowd
from wisecrack.workflow.stages.downloads import Downloads
from wisecrack.workflow.stages.humor import Humor
from wisecrack.workflow.stages.inputs import Inputs
from wisecrack.workflow.stages.results import Results
from wisecrack.workflow.stages.sarcasm import Sarcasm
from wisecrack.workflow.stages.sweeps import Sweeps
from wisecrack.workflow.stages.training import Training
from wisecrack.workflow.study import Study

LOCAL_CONFIG = Path("config.yaml")
RECORDS_STAMP = Path(".snakemake", "wisecrack")


class Plan:
    def __init__(self, study: Study, engine: Engine) -> None:
        self.settings = study.settings
        self.downloads = Downloads(study, engine)
        self.inputs = Inputs(study, engine)
        self.counts = Counts(study, engine)
        self.training = Training(study, engine)
        self.humor = Humor(study, engine)
        self.sweeps = Sweeps(study, engine)
        self.crowd = Crowd(study, engine)
        self.results = Results(study, engine)
        self.sarcasm = Sarcasm(study, engine)
        self.for_inference = Resources(self.settings, engine, "inference")
        self.for_training = Resources(self.settings, engine, "training")
        self.for_pictures = Resources(self.settings, engine, "pictures")
        # Snakemake knows of a changed setting only from its own records. Without them it would take old
        # results for current, so the first rules depend on a file that is lost and remade with them.
        self.records = str(RECORDS_STAMP)
        if not RECORDS_STAMP.exists():
            RECORDS_STAMP.parent.mkdir(exist_ok=True)
            RECORDS_STAMP.touch()


def plan_or_exit(config: Mapping[str, Any], engine: Engine) -> Plan:
    # As a module, the config.yaml in the working folder is the importing workflow's.
    has_own_file = engine.workflow.modifier.is_main_snakefile() and LOCAL_CONFIG.is_file()
    with refusing():
        return Plan(Study(load_settings(read_config(LOCAL_CONFIG) if has_own_file else {}, config)), engine)
