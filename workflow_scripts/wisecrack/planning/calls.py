"""The calls to hosted models that Table 2 takes, for an estimate of their cost."""

from collections.abc import Iterator

from wisecrack.hosted.estimate import PlannedCalls
from wisecrack.humor.prompts import VARIABLES, Prompt
from wisecrack.planning.study import Study

TEST = ("test",)


def planned_calls(study: Study) -> list[PlannedCalls]:
    settings = study.settings
    planned = []
    for step, role, prompt, splits, fed_by in _asks(study):
        model = settings.models[settings.model_name(role)]
        if model.server:
            one_by_one = prompt.style == "stepwise" and prompt.name in ("resolutions", "candidates")
            planned.append(
                PlannedCalls(
                    step=step,
                    model=model.source,
                    server=model.server,
                    splits=splits,
                    per_picture=settings.candidates if one_by_one else 1,
                    prompt_characters=len(prompt.question) + _filling(study, prompt, fed_by),
                    max_tokens=prompt.sampling.max_tokens,
                )
            )
    return planned


def _asks(study: Study) -> Iterator[tuple[str, str, Prompt, tuple[str, ...], Prompt | None]]:
    """Each job that asks a model: its name, the model, the prompt, the splits, and what it quotes."""
    settings = study.settings
    teacher = {name: study.prompt("teacher", name) for name in ("description", "incongruity", "resolutions")}
    adapters = [adapter for name in study.methods if (adapter := settings.adapter_of(name))]
    learns = any(adapter.data == "resolutions" for adapter in adapters) or (
        settings.penalty.source == "resolutions" and any(map(settings.is_penalised, study.methods))
    )
    if learns or any(settings.methods[name].kind == "ircot" for name in study.methods):
        for name in ("description", "incongruity"):
            yield "descriptions", "teacher", teacher[name], ("train", "dev", "test"), None
    if learns:
        yield "resolution_dataset", "teacher", teacher["resolutions"], ("train", "dev"), None
    for name in study.methods:
        kind, writer = settings.methods[name].kind, settings.writer(name)
        if kind == "direct":
            yield f"captions/{name}", writer, study.writer_prompt(name), TEST, None
        elif kind == "ircot":
            resolutions, candidates = study.writer_prompt(name), study.prompt("teacher", "candidates")
            yield f"resolutions/{name}", writer, resolutions, TEST, None
            yield f"candidates/{name}", "teacher", candidates, TEST, resolutions
            yield f"captions/{name}", "teacher", study.prompt("teacher", "selection"), TEST, candidates


def _filling(study: Study, prompt: Prompt, fed_by: Prompt | None) -> int:
    """The most tokens of earlier replies that the prompt's variables can hold."""
    notes = VARIABLES.get((prompt.style, prompt.name), set()) & {"description", "incongruity"}
    tokens = sum(study.prompt("teacher", name).sampling.max_tokens for name in notes)
    if fed_by:
        gathers = fed_by.style == "stepwise" and prompt.style == "joint"
        tokens += fed_by.sampling.max_tokens * (study.settings.candidates if gathers else 1)
    return tokens
