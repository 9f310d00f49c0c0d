"""Writes the captions that the pages ask for, one request at a time, on a thread of its own."""

import logging
import queue
import threading
from contextlib import suppress
from typing import Any

from wisecrack.app.album import Album, GoneError, Line, Style
from wisecrack.captioning.resident import Layers, Resident, plan
from wisecrack.captioning.results import Caption, Wishes
from wisecrack.captioning.settings import runs_egrm
from wisecrack.errors import PictureError, WisecrackError
from wisecrack.paths import RESOURCES
from wisecrack.voting.guard import is_loopback

SAMPLES = [RESOURCES / f"demo/cartoons/{name}.png" for name in ("shark-bathtub", "dog-office", "owl-coffee")]
AT_A_TIME = {"humor": None, "sarcasm": 3}  # EGRM's runners-up cost nothing more, and a new take much
NOTHING_NEW = "it only came up with captions that you have already; try again"

log = logging.getLogger(__name__)


class Desk:
    def __init__(self, album: Album, config: Layers) -> None:
        """Raises for a set-up that can write no humour. One that can write no sarcasm only goes without."""
        self._album, self._config, self._resident = album, config, Resident()
        self._waiting: queue.SimpleQueue[tuple[str, Style]] = queue.SimpleQueue()
        self._asking = threading.RLock()
        self._asked_again: set[tuple[str, Style]] = set()
        self.is_warm = False
        self.stages: dict[tuple[str, Style], str] = {}  # "waiting", "looking" or "writing"
        self.steps: dict[Style, list[str]] = {}  # of each style that can run
        self.runs_egrm = runs_egrm("sarcasm", *config)
        self.recipients: list[dict[str, Any]] = []
        self._learn("humor")
        with suppress(WisecrackError):
            self._learn("sarcasm")

    def start(self) -> None:
        threading.Thread(target=self._work, daemon=True).start()

    def ask(self, picture: str, style: Style) -> None:
        """A second request while the first is under way counts only if the notes have changed."""
        if style not in self.steps:
            raise WisecrackError(f"these settings cannot write {style}")
        with self._asking:
            if (picture, style) in self.stages:
                self._asked_again.add((picture, style))
            else:
                self._note(picture, style, "")
                self._reach(picture, style, "waiting")
                self._waiting.put((picture, style))

    def _learn(self, style: Style) -> None:
        study, captioner = plan(SAMPLES[0], style, self._config, Wishes())
        self.steps[style] = captioner.scene_steps
        for name, sees in captioner.models.items():
            if server := (model := study.settings.models[name]).server:
                recipient = {
                    "model": model.source,
                    "host": server.host,
                    "is_here": is_loopback(server.host),
                    "sees": sees,
                    "cap": study.settings.spending_cap if server.is_paid else None,
                }
                self.recipients += [recipient] * (recipient not in self.recipients)

    def _work(self) -> None:
        try:
            self._resident.warm_up(SAMPLES[0], self._config)
        except Exception as error:  # the first picture will meet the same fault, and show it
            log.warning("Warning: the models could not be loaded ahead: %s", error)
        self.is_warm = True
        self._album.touch()
        while True:
            picture, style = self._waiting.get()
            # With no picture or no disk, there is nowhere to note a fault.
            with suppress(GoneError, OSError):
                try:
                    self._write(picture, style)
                except (WisecrackError, OSError) as error:
                    self._note(picture, style, str(error))
                except Exception as error:
                    log.exception("Error: captioning failed")
                    self._note(picture, style, f"captioning failed with {error!r}; the terminal says more")
            with self._asking, suppress(GoneError, OSError):
                del self.stages[picture, style]
                if (picture, style) in self._asked_again:
                    self._asked_again.remove((picture, style))
                    if (entry := self._album[picture]).brief(style) not in entry.notes[style].takes:
                        self.ask(picture, style)
            self._album.touch()

    def _write(self, picture: str, style: Style) -> None:
        before, steps = self._album[picture], self.steps[style]
        own, brief = before.notes[style].own.strip(), before.brief(style)
        take = before.notes[style].takes.get(brief, 0)
        is_egrm = style == "sarcasm" and self.runs_egrm
        context = before.context.strip() if steps and not is_egrm else ""
        wishes = Wishes(AT_A_TIME[style], dict.fromkeys(steps[:1], own) if own else {}, context, take)

        def on_step(name: str, text: str) -> None:
            if name not in wishes.corrections:
                with self._album.changing(picture) as entry:
                    entry.notes[style].seen[name] = text
            self._reach(picture, style, "writing")

        self._reach(picture, style, "looking" if steps and not take and not own else "writing")
        captions: list[Caption] = []
        problem = NOTHING_NEW
        try:
            captions = self._resident.caption(
                self._album.original(picture), style, self._config, wishes, on_step
            )
        except PictureError as error:  # unlike a fault of the set-up, this uses up the take
            problem = str(error)
        with self._album.changing(picture) as entry:
            known = {line.written for line in entry.captions if line.style == style}
            number = entry.captions[-1].round + 1 if entry.captions else 0
            new = [
                Line(text=each.text, written=each.text, style=style, round=number, steps=each.steps)
                for each in captions
                if each.text not in known
            ]
            # Whoever picked or edited a caption meanwhile must not have it taken from under them.
            if new and (entry.style, entry.chosen, entry.captions) == (style, before.chosen, before.captions):
                entry.chosen = len(entry.captions)
            entry.captions += new
            entry.notes[style].takes[brief] = take + 1
            entry.notes[style].problem = "" if new else problem

    def _reach(self, picture: str, style: Style, stage: str) -> None:
        self.stages[picture, style] = stage
        self._album.touch()

    def _note(self, picture: str, style: Style, problem: str) -> None:
        with self._album.changing(picture) as entry:
            entry.notes[style].problem = problem
