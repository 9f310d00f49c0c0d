"""Calls the workflow's steps for one picture in this process, where their models can stay loaded.

Each call stands for the rule that has that step. The tables pass through a temporary folder.
"""

import inspect
import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import polars as pl

from wisecrack.captioning.results import Caption, OnStep, Wishes
from wisecrack.data.artifacts import read_artifact
from wisecrack.data.job import Job
from wisecrack.data.pictures import checked_size
from wisecrack.data.sources import Tracked
from wisecrack.data.steps import images
from wisecrack.data.store import file_digest
from wisecrack.errors import PictureError, WisecrackError
from wisecrack.humor.steps import penalty
from wisecrack.kept import kept
from wisecrack.models.access import open_chooser, open_model
from wisecrack.models.checkpoints import stamp
from wisecrack.models.interface import Example, Picture
from wisecrack.models.steps import checkpoint
from wisecrack.paths import PENALTY_WORDS
from wisecrack.progress import job_title
from wisecrack.prompting.rows import is_ok
from wisecrack.prompting.steps import ask, corrections
from wisecrack.ranking.steps import pool
from wisecrack.safety.shown import Shown, unfit
from wisecrack.safety.steps import screened
from wisecrack.workflow.chains import Chains, PlannedStep
from wisecrack.workflow.study import Study

STEPS_OF_A_RATING = ("caption", "description", "incongruity", "resolution")
Inputs = dict[str, Path | list[Path] | None]


class Captioner:
    """The jobs behind the captioner of a study. Making one finds the faults of its set-up."""

    def __init__(self, study: Study, wishes: Wishes) -> None:
        self._study, self._settings, self._wishes = study, study.settings, wishes
        settings, chains, method = study.settings, Chains(study), study.settings.captioner
        self._members = settings.methods[method].pool or [method]
        if not set(self._members) <= set(chains.methods):
            raise WisecrackError(f"the method {method} asks no model, so it cannot caption a new picture")
        self._selector = chains.selection(method) if method in chains.selecting else None
        self._outline, self._places = chains.outline(method), wishes.n or chains.places(method)
        is_screened = settings.methods[method].kind in ("direct", "chain") and settings.screen.by != "none"
        is_sampled = self._selector or is_screened or self._places > 1
        self._last = [
            chains.candidates(name) if is_sampled else chains.of(name)[-1] for name in self._members
        ]
        self._scene = (self._selector or self._last[0]).scene_steps
        self._steps = chains.behind([*self._scene, *self._last])
        self._correctable = chains.correctable()
        if trained := next((step.adapter for step in self._steps if step.adapter), None):
            raise WisecrackError(f"the method {method} has to train adapters.{trained}; use `wisecrack run`")
        if settings.screen.by == "classifier":
            study.require_english("the screen's classifier")
        if any(step.beta for step in self._steps):
            study.require_english("the built-in penalty")
        self._screen = {"classifier": settings.screen.classifier, "teacher": "eye"}.get(settings.screen.by)
        self._screen_prompt = None
        if settings.screen.by == "teacher":
            self._screen_prompt = study.prompt("eye", "offensiveness", *STEPS_OF_A_RATING, scored=True)

    @property
    def scene_steps(self) -> list[str]:
        """Those that are asked once for the picture, before its captions."""
        return [step.name for step in self._scene]

    @property
    def step_names(self) -> list[str]:
        return list(dict.fromkeys(step.name for step in self._steps if step not in self._last))

    @property
    def models(self) -> dict[str, bool]:
        """Each model's name, and whether it is shown the picture."""
        asked = [*self._steps, *filter(None, [self._selector])]
        uses = [(step.model, step.sees and step.prompt.picture) for step in asked]
        uses += [(self._screen, bool(self._screen_prompt))] if self._screen else []
        names = [(self._settings.model_name(model), sees) for model, sees in uses]
        return {name: (name, True) in names for name, _ in names}

    def caption(self, folder: Path, on_step: OnStep) -> list[Caption]:
        """`on_step` is told each of the `scene_steps` as it is made, if the screen lets it through."""
        jobs, source = _Jobs(self._study, folder), self._study.pictures
        assert source
        (path,) = source.find().values()
        try:
            pictures = jobs.run("images", images, {}, source=source, train=0, dev=0)
        except WisecrackError:
            checked_size(path)  # its reason says more than that no picture is usable
            raise
        image_id = read_artifact(pictures)["image_id"].item()
        jobs.common = {"images": pictures}
        given = self._given(jobs, image_id)

        def fit(texts: Sequence[str]) -> set[str]:
            job = jobs.job("screen", {"screen": jobs.model(self._screen)})
            shown = [Shown(text, image_id) for text in texts]
            return set(texts) - unfit(job, shown, self._screen_prompt, self._settings.seed)

        tables: dict[str | None, Path] = {}
        scene: dict[str, str] = {}
        for step in self._steps:
            tables[step.table] = self._ask(jobs, step, tables, given)
            if step not in self._scene:
                continue
            if not is_ok(row := read_artifact(tables[step.table]).row(0, named=True)):
                continue
            text = row[step.name]
            if is_fit := text in self._wishes.corrections.values() or fit([text]):
                on_step(step.name, text)
            if self._wishes.context and step == self._scene[0]:
                text = f"{_as_sentence(text)} {_as_sentence(self._wishes.context)}"
                given |= {step.corrected_as: [text]}
                tables[step.table] = self._ask(jobs, step, tables, given)
            scene |= {step.name: text} if is_fit else {}

        rows = read_artifact(self._screened(jobs, tables)).head(self._places).to_dicts()
        if not is_ok(rows[0]):
            raise PictureError(rows[0]["reason"])
        names = self._outline.item_steps
        passed = fit([row[name] for row in rows for name in names if row[name]])
        return [
            Caption(row["caption"], scene | {name: row[name] for name in names if row[name] in passed})
            for row in rows
        ]

    def warm_up(self, folder: Path, any_picture: Path) -> None:
        """Loads each model that runs here, by a question that no cache can answer."""
        jobs, word = _Jobs(self._study, folder), secrets.token_hex(4)
        if self._screen and not self._screen_prompt:
            unfit(jobs.job("screen", {"screen": jobs.model(self._screen)}), [Shown(word)], None, 0)
        for role in dict.fromkeys(step.model for step in [*self._steps, *filter(None, [self._selector])]):
            if self._settings.model(role).runs_here:
                job = jobs.job("warm", {"model": jobs.model(role)})
                sees = self.models[self._settings.model_name(role)]
                picture = Picture(file_digest(any_picture), any_picture) if sees else None
                chooses = self._selector and self._selector.model == role
                for model in open_model(job, "model", role)[0], chooses and open_chooser(job, "model"):
                    with suppress(WisecrackError):  # not every model can score
                        _ = model and model.score([Example(picture, word, ("a",))])

    def _given(self, jobs: _Jobs, image_id: str) -> dict[str, list[str]]:
        """The corrections in the settings' table, and over them those that were wished for."""
        given: dict[str, list[str]] = {}
        if self._settings.corrections:
            table = Tracked.of(self._settings.corrections)
            found = jobs.run("corrections", corrections, {}, table=table, **self._correctable)
            for step, text in read_artifact(found).filter(image_id=image_id).select("step", "text").rows():
                given.setdefault(step, []).append(text)
        return given | {step: [text] for step, text in self._wishes.corrections.items()}

    def _ask(
        self, jobs: _Jobs, step: PlannedStep, tables: dict[str | None, Path], given: dict[str, list[str]]
    ) -> Path:
        inputs: Inputs = {
            "scene": tables.get(step.scene),
            "listed": tables.get(step.items),
            "corrections": jobs.corrections(step.corrected_as, given.get(step.corrected_as)),
            "model": jobs.model(step.model),
            "penalty": jobs.penalty(step.penalised_model),
        }
        if step not in self._scene[:1]:  # every take starts from the same reading of the picture
            step = replace(step, seed=step.seed + self._wishes.take)
        facts = {name: getattr(step, name) for name in [*inspect.signature(ask).parameters][1:]}
        return jobs.run(step.table, ask, inputs, **facts)

    def _screened(self, jobs: _Jobs, tables: dict[str | None, Path]) -> Path:
        method, selector = self._settings.captioner, self._selector
        own = self._settings.methods[method]
        members = [tables[step.table] for step in self._last]
        inputs: Inputs = {
            "scene": tables.get(self._outline.scene),
            "candidates": jobs.run("pool", pool, {"members": members}) if own.pool else members,
            "selector": jobs.model(selector.model if selector else None),
            "screen": jobs.model(self._screen),
        }
        return jobs.run(
            "screened",
            screened,
            inputs,
            method=method,
            item_steps=list(self._outline.item_steps),
            selection=selector and selector.prompt,
            sees=bool(selector and selector.sees),
            screen_prompt=self._screen_prompt,
            places=self._places,
            seed=self._settings.seed_of(own) + self._wishes.take,
        )


class _Jobs:
    """Runs steps as Snakemake would, each into a file of its own."""

    def __init__(self, study: Study, folder: Path) -> None:
        self._study, self._settings = study, study.settings
        self._folders = (folder / str(number) for number in count())
        self.common: Inputs = {}

    def job(self, table: str, inputs: Inputs) -> Job:
        job_title.set(table)  # under which the ledger books what it spends
        files = {
            name: [*map(str, paths)] if isinstance(paths, list) else str(paths)
            for name, paths in (self.common | inputs).items()
            if paths
        }
        return Job(table, {}, "", self._settings.cache.absolute(), files, {"table": str(self._new(table))})

    def run(self, table: str, step: Callable[..., None], inputs: Inputs, /, **settings: Any) -> Path:
        step(job := self.job(table, inputs), **settings)
        return job.outputs["table"]

    def model(self, role_or_name: str | None) -> Path | None:
        if not role_or_name:
            return None
        model = self._settings.model(role_or_name)
        cap = None if model.runs_here else self._settings.spending_cap
        # Finding a model asks the hub for its newest revision, which once is enough.
        return self._once(
            [model, cap, stamp(Path(model.tokenizer or model.source).expanduser())],
            lambda: self.run("checkpoint", checkpoint, {}, model=model, spending_cap=cap),
        )

    def penalty(self, role_or_name: str | None) -> Path | None:
        if not (tokenizer := self.model(role_or_name)):
            return None
        settings = {
            "stop_words": Tracked.of(self._study.prompts.stop_words),
            "opening": "",
            "built_in": Tracked.of(PENALTY_WORDS),
            **self._settings.penalty.model_dump(exclude={"source"}),
        }
        return self._once(
            [read_artifact(tokenizer).rows(), settings],
            lambda: self.run("penalty", penalty, {"tokenizer": tokenizer}, **settings),
        )

    def corrections(self, step: str, texts: list[str] | None) -> Path | None:
        if not texts:
            return None
        job = self.job("corrections", {})
        pictures = job.read("images").select("image_id", step=pl.lit(step))
        job.write(pictures.join(pl.DataFrame({"text": texts}), how="cross", maintain_order="right"))
        return job.outputs["table"]

    def _once(self, key: Any, make: Callable[[], Path]) -> Path:
        path = self._new("kept")
        path.write_bytes(kept(key, lambda: make().read_bytes()))
        return path

    def _new(self, table: str) -> Path:
        (folder := next(self._folders)).mkdir()
        return folder / f"{Path(table).name}.parquet"


def _as_sentence(text: str) -> str:
    return f"{text}." if text[-1].isalnum() else text
