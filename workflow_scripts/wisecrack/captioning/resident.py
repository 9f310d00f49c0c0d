"""Captions one picture after another, and keeps the models loaded in between."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from wisecrack.captioning.egrm import EgrmCaptioner
from wisecrack.captioning.in_process import Captioner
from wisecrack.captioning.results import Caption, OnStep, Wishes
from wisecrack.captioning.settings import captioning_settings, runs_egrm
from wisecrack.errors import WisecrackError
from wisecrack.kept import keeping, let_go
from wisecrack.workflow.hosting import announce_captioning
from wisecrack.workflow.study import Study

STYLES = ("humor", "sarcasm")
EGRM_BYTES = 7 * 10**9  # about what its default models need
Layers = Sequence[Mapping[str, Any]]


def plan(
    picture: Path, style: str, config: Layers, wishes: Wishes
) -> tuple[Study, Captioner | EgrmCaptioner]:
    """Finds the faults of a request, and asks no model."""
    if style not in STYLES:
        raise WisecrackError(f"style is {style!r}, which is not one of {', '.join(STYLES)}")
    study = Study(settings := captioning_settings([picture], style, *config))
    if style == "sarcasm":
        study.require_english("sarcasm")
    captioner = (
        EgrmCaptioner(settings, study, wishes) if runs_egrm(style, *config) else Captioner(study, wishes)
    )
    if unknown := wishes.corrections.keys() - set(captioner.step_names):
        known = ", ".join(captioner.step_names) or "none"
        raise WisecrackError(f"there is no step {min(unknown)!r} to correct; this method has {known}")
    if wishes.context and not captioner.scene_steps:
        raise WisecrackError(f"the method {settings.captioner} has no description to add a context to")
    return study, captioner


class Resident:
    """Holds one set of models: asking for another lets go of the last. Threads take turns."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._loaded: dict[str, Any] = {}
        self._models: Any = None
        self._announced: set[str] = set()

    def caption(
        self, picture: Path, style: str, config: Layers, wishes: Wishes, on_step: OnStep = lambda *_: None
    ) -> list[Caption]:
        study, captioner = plan(picture, style, config, wishes)
        servers = repr([(study.settings.models[name], sees) for name, sees in captioner.models.items()])
        with self._ready_for(study, captioner) as folder:
            if servers not in self._announced:
                announce_captioning(study, egrm=isinstance(captioner, EgrmCaptioner))
                self._announced.add(servers)
            return captioner.caption(folder, on_step)

    def warm_up(self, any_picture: Path, config: Layers) -> None:
        study, captioner = plan(any_picture, "humor", config, Wishes())
        assert isinstance(captioner, Captioner)
        with self._ready_for(study, captioner) as folder:
            captioner.warm_up(folder, any_picture)

    @contextmanager
    def _ready_for(self, study: Study, captioner: Captioner | EgrmCaptioner) -> Iterator[Path]:
        with self._turn, keeping(self._loaded), TemporaryDirectory(prefix="wisecrack-") as folder:
            if isinstance(captioner, Captioner):
                own = (study.settings.models[name] for name in sorted(captioner.models))
                models = [study.settings.cache.absolute(), *(model for model in own if model.runs_here)]
                if models != self._models:
                    let_go(self._loaded)
                    self._models = models
            elif psutil.virtual_memory().available < EGRM_BYTES:
                let_go(self._loaded)
            yield Path(folder)
