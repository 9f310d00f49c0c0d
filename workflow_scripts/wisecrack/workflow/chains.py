"""Lays each method's chain out as jobs: the table that each step writes, and all that it depends on."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from wisecrack.errors import WisecrackError
from wisecrack.fields import MOST_CANDIDATES
from wisecrack.humor.chains import DESCRIPTION, INCONGRUITY, RESOLUTION
from wisecrack.prompting.chain import CAPTION, ReplyKind, Step, plural
from wisecrack.prompting.prompts import Prompt
from wisecrack.workflow.study import Study

PLACES = 3  # a caption and two runners-up
DATASET = "resolution_dataset"
# IRCoT's steps keep the paper's names, and all its methods share the first two.
IRCOT_TABLES = {
    "description": "steps/description",
    "incongruity": "descriptions",
    "resolution": "resolutions/{}",
}
SHARED = ("steps/description", "descriptions", DATASET)


@dataclass(frozen=True)
class PlannedStep:
    table: str
    name: str
    model: str  # a role, or a model's name
    adapter: str | None
    beta: float
    prompt: Prompt
    reply: ReplyKind
    count: int | None
    sees: bool
    role: str  # as which the results credit its model
    corrected_as: str  # its column in the corrections
    splits: tuple[str, ...]
    sample: tuple[int, int] | None
    seed: int
    earlier: tuple[PlannedStep, ...]

    @property
    def replies(self) -> int:
        """For each picture."""
        return math.prod(step.count or 1 for step in (*self.earlier, self))

    @property
    def has_items(self) -> bool:
        return any(step.count for step in (*self.earlier, self))

    @property
    def scene_steps(self) -> list[PlannedStep]:
        return [step for step in self.earlier if not step.has_items]

    @property
    def item_steps(self) -> list[PlannedStep]:
        return [step for step in self.earlier if step.has_items]

    @property
    def scene(self) -> str | None:
        """The table with the earlier steps that were asked once."""
        return self.scene_steps[-1].table if self.scene_steps else None

    @property
    def items(self) -> str | None:
        """The table with the earlier steps that were asked for each item."""
        return self.item_steps[-1].table if self.item_steps else None

    @property
    def penalised_model(self) -> str | None:
        return self.model if self.beta else None


@dataclass(frozen=True)
class Outline:
    """Where the steps behind a method's captions are, for a page to show them."""

    scene: str | None = None
    items: str | None = None
    candidates: str | None = None
    item_steps: tuple[str, ...] = ()


class Chains:
    def __init__(self, study: Study, run_as: Callable[[str], str] = lambda method: method) -> None:
        """`run_as` gives the method whose adapter and bias a method uses: itself, or its search's winner."""
        self._study, self._settings, self._run_as = study, study.settings, run_as
        self._planned: dict[str, list[PlannedStep]] = {}
        self.methods = [name for name in self._settings.methods if self._settings.steps_of(name)]
        # Those with a count end in candidates, of which one is selected. So do pools.
        counting = [
            name for name in self.methods if any(step.count for step in self._settings.steps_of(name))
        ]
        self.selecting = [*counting, *self._settings.of_kind("pooled")]

    def tables(self, folder: str = "") -> list[str]:
        """All that the chains' steps can write, in one folder of results/ or under one name."""
        own = (table for name in self.methods for table in [*self._tables_of(name), f"candidates/{name}"])
        return [table for table in dict.fromkeys([*SHARED, *own]) if folder in ("", table.split("/")[0])]

    def at(self, table: str) -> PlannedStep:
        if table in SHARED:
            return self._dataset()[SHARED.index(table)]
        method = table.split("/")[1]
        return next(step for step in (*self.of(method), self.candidates(method)) if step.table == table)

    def of(self, method: str) -> list[PlannedStep]:
        if method not in self._planned:
            settings = self._settings.methods[method]
            steps = self._settings.steps_of(self._run_as(method))
            planned = self._dataset()[:2] if settings.kind == "ircot" else []
            for step, table in list(zip(steps, self._tables_of(method), strict=True))[len(planned) :]:
                planned.append(self._plan(step, table, planned, method))
            self._planned[method] = planned
        return self._planned[method]

    def candidates(self, method: str) -> PlannedStep:
        """The last step. In a chain without a count, a line is sampled several times."""
        last = self.of(method)[-1]
        if last.has_items:
            return last
        count = self._settings.pooled.samples if last.reply == "line" else None
        return replace(last, table=f"candidates/{method}", count=count)

    def selection(self, method: str) -> PlannedStep:
        last = self._pooled(method) if self._settings.methods[method].pool else self.candidates(method)
        prompt = self._study.prompt(last.model, "selection", "captions", scored=True)
        earlier = (*last.earlier, last)
        return replace(
            last, table=f"captions/{method}", prompt=prompt, reply="list", count=None, earlier=earlier
        )

    def _pooled(self, method: str) -> PlannedStep:
        """The writer chooses among a pool's candidates, from a scene if it is not shown the picture."""
        members = [self.candidates(member) for member in self._settings.methods[method].pool or []]
        last = next((member for member in members if member.scene), members[0])
        sees = self._settings.is_shown_pictures("writer")
        scene = last.scene_steps or ([] if sees else self._dataset()[:1])
        count, seed = sum(member.replies for member in members), self._settings.seed
        return replace(last, model="writer", count=count, sees=sees, seed=seed, earlier=tuple(scene))

    def places(self, method: str) -> int:
        """How many captions are handed over. Through files, each further one would cost two trips."""
        has_others = method in self.selecting and self._settings.methods[method].kind != "ircot"
        return PLACES if has_others and not self._settings.asks_through_files else 1

    def outline(self, method: str) -> Outline:
        if self._settings.methods[method].pool:
            return Outline(self._pooled(method).scene, None, f"candidates/{method}", (RESOLUTION.name,))
        if self._settings.methods[method].captions:
            return Outline(candidates=f"candidates/{method}")
        if method not in self.methods:
            return Outline()
        last = self.of(method)[-1]
        names = tuple(step.name for step in last.item_steps)
        return Outline(last.scene, last.items, last.table if last.has_items else None, names)

    def splits_of(self, table: str) -> tuple[str, ...]:
        """Those whose pictures are in a table. Any that no method owns has the test pictures."""
        if table in SHARED:
            return ("train", "dev") if table == DATASET else ("train", "dev", "test")
        method = self._settings.methods.get(f"{table}/".split("/")[1])
        return (method.split if method else "test",)

    def correctable(self) -> dict[str, list[str]]:
        """The columns of the corrections: those with one text for a picture, and those with several."""
        once: list[str] = []
        several: list[str] = []
        for method in self._study.given_methods:
            steps = self._settings.steps_of(method)
            for place, step in enumerate(steps, start=1):
                has_items = any(earlier.count for earlier in steps[:place])
                (several if has_items else once).append(_corrected_as(step, method))
        several = list(dict.fromkeys(several))
        return {"once": [name for name in dict.fromkeys(once) if name not in several], "several": several}

    def behind(self, steps: Iterable[PlannedStep]) -> list[PlannedStep]:
        """These steps and all that they need, each once."""
        return list({each.table: each for step in steps for each in self._needs(step)}.values())

    def _needs(self, step: PlannedStep) -> Iterator[PlannedStep]:
        for each in (*step.earlier, step):
            adapter = self._settings.adapters.get(each.adapter or "")
            is_penalised = each.beta or (adapter and adapter.negative_sampling)
            learns_penalty = is_penalised and self._settings.penalty.source == "resolutions"
            if learns_penalty or (adapter and adapter.data == "resolutions"):
                yield from self._dataset()
            yield each

    def _tables_of(self, method: str) -> list[str]:
        *steps, _ = self._settings.steps_of(method)
        names = IRCOT_TABLES if self._settings.methods[method].kind == "ircot" else {}
        tables = [names.get(step.name, f"steps/{{}}/{step.name}").format(method) for step in steps]
        return [*tables, f"{'candidates' if method in self.selecting else 'captions'}/{method}"]

    def _dataset(self) -> list[PlannedStep]:
        """IRCoT's first three steps on the train and dev pictures: what penalties and adapters learn."""
        planned: list[PlannedStep] = []
        for step, table in zip((DESCRIPTION, INCONGRUITY, RESOLUTION), SHARED, strict=True):
            planned.append(self._plan(step, table, planned, None))
        return planned

    def _plan(self, step: Step, table: str, earlier: list[PlannedStep], method: str | None) -> PlannedStep:
        settings, model = self._settings, self._settings.model_of(step)
        self._check_model(step, method)
        count = settings.candidates if step.count == "default" else step.count
        prompt, reply = self._prompt_and_reply(step, earlier)
        count = count and min(count, prompt.most_items or count)
        # A table names the model of the step in which the methods of a kind differ.
        kind, splits = method and settings.methods[method].kind, self.splits_of(table)
        writes = {"ircot": step.name == RESOLUTION.name, "chain": reply != "prose"}.get(
            str(kind), bool(method)
        )
        most_train = settings.resolution_pictures if "train" in splits else None
        planned = PlannedStep(
            table=table,
            name=step.name,
            model=model,
            adapter=step.adapter,
            beta=settings.beta_of(step),
            prompt=prompt,
            reply=reply,
            count=count,
            sees=settings.is_shown_pictures(model),
            role="writer" if writes else "teacher",
            corrected_as=_corrected_as(step, method),
            splits=splits,
            sample=(most_train, settings.seed) if most_train else None,
            seed=settings.seed_of(settings.methods[method]) if method else settings.seed,
            earlier=tuple(earlier),
        )
        if planned.replies > MOST_CANDIDATES:
            raise WisecrackError(f"config: the counts of methods.{method} multiply to over {MOST_CANDIDATES}")
        return planned

    def _prompt_and_reply(self, step: Step, earlier: list[PlannedStep]) -> tuple[Prompt, ReplyKind]:
        style = self._settings.model(self._settings.model_of(step)).style
        scene, items = ([each.name for each in earlier if each.has_items == has] for has in (False, True))
        if not (step.count or items):
            reply = step.reply or ("line" if step.name == CAPTION else "prose")
            return self._study.prompts.get(style, step.prompt, scene), reply
        # A reply lists the items if its prompt asks for a count of them, or reads all the earlier ones.
        lists = ["count"] if step.count else [*map(plural, items)]
        reads_lists = not self._study.prompts.get(style, step.prompt).variables.isdisjoint(lists)
        is_list = style == "joint" and (step.reply == "list" or (reads_lists and not step.reply))
        known = [*scene, "count", *lists, *(items if step.count or not is_list else [])]
        return self._study.prompts.get(style, step.prompt, known), "list" if is_list else "line"

    def _check_model(self, step: Step, method: str | None) -> None:
        name = self._settings.model_name(self._settings.model_of(step))
        model = self._settings.models[name]
        if step.adapter and not model.runs_here:
            raise WisecrackError(
                f"config: adapters.{step.adapter} cannot be trained, because {name} is on a server"
            )
        if self._settings.beta_of(step) and not model.takes_a_bias:
            raise WisecrackError(
                f"config: methods.{method} has a logit bias, so models.{name} needs a tokenizer"
            )


def _corrected_as(step: Step, method: str | None) -> str:
    """A table of reference captions must not pass for corrections of every method."""
    return f"{method}.{CAPTION}".lower() if step.name == CAPTION else step.name
