"""The calls to hosted models that Table 2 takes, for an estimate of their cost."""

from collections.abc import Iterator
from typing import NamedTuple

from wisecrack.models.hosted.estimate import PlannedCalls
from wisecrack.prompting.prompts import VARIABLES, Prompt
from wisecrack.workflow.study import Study

TEST = ("test",)


def planned_calls(study: Study) -> list[PlannedCalls]:
    settings = study.settings
    planned = []
    for step, role, prompt, splits, fed_by, samples in _asks(study):
        model = settings.models[settings.model_name(role)]
        if model.server:
            one_by_one = prompt.style == "stepwise" and prompt.name in ("resolutions", "candidates")
            planned.append(
                PlannedCalls(
                    step=step,
                    model=model.source,
                    server=model.server,
                    splits=splits,
                    per_picture=settings.candidates if one_by_one else samples,
                    prompt_characters=len(prompt.question) + _filling(study, prompt, fed_by),
                    max_tokens=prompt.sampling.max_tokens,
                )
            )
    return planned


class Ask(NamedTuple):
    step: str
    model: str
    prompt: Prompt
    splits: tuple[str, ...]
    quotes: Prompt | None = None  # the step whose replies fill the prompt
    samples: int = 1


def _asks(study: Study) -> Iterator[Ask]:
    settings, methods = study.settings, study.settings.with_pools(study.methods)
    teacher = {
        name: study.prompts.get("teacher", name) for name in ("description", "incongruity", "resolutions")
    }
    adapters = [adapter for name in methods if (adapter := settings.adapter_of(name))]
    learns = any(adapter.data == "resolutions" for adapter in adapters) or (
        settings.penalty.source == "resolutions" and any(map(settings.is_penalised, methods))
    )
    if learns or any(settings.methods[name].kind == "ircot" for name in methods):
        for name in ("description", "incongruity"):
            yield Ask("descriptions", "teacher", teacher[name], ("train", "dev", "test"))
    if learns:
        yield Ask("resolution_dataset", "teacher", teacher["resolutions"], ("train", "dev"))

    pooled = [member for name in study.methods for member in settings.methods[name].pool or []]
    if settings.pooled.stock_phrases == "training":
        pooled += [study.variants.on_train[member] for member in pooled]
    searched = study.points if settings.sweeps.use_winners else []
    shown = [*study.methods, *(name for point in searched for name in point.methods.values())]
    for name in dict.fromkeys([*shown, *pooled]):
        yield from _asks_of(study, name, is_shown=name in shown, is_pooled=name in pooled)
    if settings.screen.by == "teacher":
        for name in (name for name in study.methods if settings.methods[name].pool):
            yield Ask(f"captions/{name}", "teacher", study.prompts.get("teacher", "offensiveness"), TEST)


def _asks_of(study: Study, name: str, *, is_shown: bool, is_pooled: bool) -> Iterator[Ask]:
    settings = study.settings
    kind, splits, writer = settings.methods[name].kind, (settings.methods[name].split,), settings.writer(name)
    if kind in ("reference", "pooled"):
        return
    own = study.writer_prompt(name)
    if kind == "ircot":
        candidates = study.prompts.get("teacher", "candidates")
        yield Ask(f"resolutions/{name}", writer, own, splits)
        yield Ask(f"candidates/{name}", "teacher", candidates, splits, own)
        if is_shown:
            yield Ask(
                f"captions/{name}", "teacher", study.prompts.get("teacher", "selection"), splits, candidates
            )
        return
    if is_shown:
        yield Ask(f"captions/{name}", writer, own, splits)
    if is_pooled:
        yield Ask(f"candidates/{name}", writer, own, splits, samples=settings.pooled.samples)
    if kind == "cot" and own.style == "stepwise":
        yield Ask(f"captions/{name}", writer, study.prompts.get(writer, "cot_caption"), splits, own)


def _filling(study: Study, prompt: Prompt, fed_by: Prompt | None) -> int:
    """The most tokens of earlier replies that the prompt's variables can hold."""
    notes = VARIABLES.get((prompt.style, prompt.name), set()) & {"description", "incongruity"}
    tokens = sum(study.prompts.get("teacher", name).sampling.max_tokens for name in notes)
    if fed_by:
        gathers = fed_by.style == "stepwise" and prompt.style == "joint"
        tokens += fed_by.sampling.max_tokens * (study.settings.candidates if gathers else 1)
    return tokens
