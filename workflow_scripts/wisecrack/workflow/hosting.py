"""Before a run with hosted models: what goes where, and what that is likely to cost."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.estimate import PlannedCalls, likely_cost
from wisecrack.workflow.chains import Chains, PlannedStep
from wisecrack.workflow.estimate import calls_of, planned_calls
from wisecrack.workflow.settings import Settings
from wisecrack.workflow.study import Study

UNKNOWN_SIZE = 100  # pictures to reckon with, for a data set that is not yet downloaded


def without_local_models(settings: Settings) -> dict[str, Any]:
    """Defaults for captioning with a hosted eye and writer, which then needs no download and no torch."""
    if settings.model("eye").runs_here or settings.model("writer").runs_here:
        return {}
    is_biased = any(map(settings.beta_of, settings.steps_of(settings.captioner)))
    return {"screen": {"by": "teacher"}} | ({"captioner": "ircot"} if is_biased else {})


def announce_captioning(study: Study, *, egrm: bool) -> None:
    settings = study.settings
    if egrm:
        _announce_unplanned(settings, ["eye", settings.sarcasm.consequence, *settings.sarcasm.writers])
    else:
        _announce(study, calls_of(study, _captioning_steps(study)), "Captioning")


def announce_run(study: Study) -> None:
    """Only Table 2 has an estimate. Any other hosted model in the config may serve another target."""
    settings, calls = study.settings, []
    if all(model.runs_here for model in settings.models.values()):
        return
    with suppress(WisecrackError):  # a fault in Table 2 must stop no other target
        calls = planned_calls(study)
    _announce(study, calls, "Table 2")
    planned = [(each.model, each.server) for each in calls]
    others = [name for name, model in settings.models.items() if (model.source, model.server) not in planned]
    _announce_unplanned(settings, others)
    local: dict[str, list[str]] = {}
    for method in study.methods if calls else []:
        for step in settings.steps_of(method):
            if settings.model(role := settings.model_of(step)).runs_here and (step.beta or step.adapter):
                local.setdefault(f"{role} {settings.model(role).source}", []).append(method)
    for model, methods in local.items():
        _say(f"The {model} runs on this machine for {', '.join(methods)}.")


def _announce_unplanned(settings: Settings, models: Sequence[str]) -> None:
    for name in dict.fromkeys(map(settings.model_name, models)):
        if (model := settings.models.get(name)) and (server := model.server):
            sent = "the pictures" if settings.is_shown_pictures(name) else "words, but no picture"
            cap = f" There is no estimate for that; spending_cap is ${settings.spending_cap:g}."
            _say(f"{model.source} at {server.host} may be sent {sent}.{cap * server.is_paid}")


def _captioning_steps(study: Study) -> Iterator[PlannedStep]:
    settings, chains = study.settings, Chains(study)
    method, pool = settings.captioner, settings.methods[settings.captioner].pool
    members = [name for name in pool or [method] if name in chains.methods]
    is_sampled = pool or settings.screen.by != "none"
    last = [chains.candidates(name) if is_sampled else chains.of(name)[-1] for name in members]
    yield from chains.behind(last)
    places = chains.places(method)
    if method in chains.selecting:
        yield from [chains.selection(method)] * places
    if last and settings.screen.by == "teacher":
        prompt = study.prompts.get("joint", "offensiveness")
        # A call for each text that is handed over.
        texts = places * (1 + len(last[0].item_steps)) + len(last[0].scene_steps)
        rating = replace(last[0], model="eye", sees=True, prompt=prompt, reply="line", count=None, earlier=())
        yield from [rating] * texts


def _announce(study: Study, calls: Sequence[PlannedCalls], what: str) -> None:
    sees: dict[str, bool] = {}
    for each in calls:
        place = f"{each.model} at {each.server.host}"
        sees[place] = sees.get(place, False) or each.with_picture
    for place, with_picture in sees.items():
        _say(f"{place} is sent {'the pictures' if with_picture else 'only words, and no picture'}.")
    if any(each.server.is_paid for each in calls):
        splits, count = study.settings.splits, study.picture_count or UNKNOWN_SIZE
        shares = {"train": splits.train, "dev": splits.dev, "test": 1 - splits.train - splits.dev}
        cost = count * sum(likely_cost(each) * shares[split] for each in calls for split in each.splits)
        _say(
            f"{what} should cost about {dollars(cost)} for {count} "
            f"picture{'s' * (count > 1)}, less what is cached. "
            f"spending_cap is ${study.settings.spending_cap:g}."
        )


def dollars(cost: float) -> str:
    return f"${cost:.{2 if cost >= 0.1 else 4}f}"


def _say(line: str) -> None:
    print(line, file=sys.stderr)
