"""The calls to hosted models that Table 2 takes, read off its chains."""

from collections.abc import Iterable, Iterator

from wisecrack.models.hosted.estimate import PlannedCalls
from wisecrack.prompting.chain import plural
from wisecrack.workflow.chains import Chains, PlannedStep
from wisecrack.workflow.study import Study


def planned_calls(study: Study) -> list[PlannedCalls]:
    chains = Chains(study)
    return calls_of(study, chains.behind(_last_steps(study, chains)))


def calls_of(study: Study, steps: Iterable[PlannedStep]) -> list[PlannedCalls]:
    return [
        PlannedCalls(
            step=step.table,
            model=model.source,
            server=model.server,
            splits=step.splits,
            per_picture=step.replies // (step.count or step.replies)
            if step.reply == "list"
            else step.replies,
            prompt_characters=len(step.prompt.question) + _quoted_tokens(step),
            max_tokens=step.prompt.sampling.max_tokens,
            with_picture=step.sees and step.prompt.picture,
        )
        for step in steps
        if (model := study.settings.model(step.model)).server
    ]


def _last_steps(study: Study, chains: Chains) -> Iterator[PlannedStep]:
    settings = study.settings
    searched = study.points if settings.sweeps.use_winners else []
    is_judged_in_groups = settings.judge.model and settings.judge.group_size > 1
    for name in [*study.methods, *(name for point in searched for name in point.methods.values())]:
        yield from map(chains.candidates, settings.methods[name].pool or [])
        if is_judged_in_groups and name in study.methods and name in chains.methods:
            yield chains.candidates(name)
        if name in chains.selecting:
            yield chains.selection(name)
        elif name in chains.methods:
            yield chains.of(name)[-1]


def _quoted_tokens(step: PlannedStep) -> int:
    """The most of the earlier replies that the prompt can hold."""
    read = step.prompt.variables
    return sum(
        earlier.prompt.sampling.max_tokens * (earlier.replies if is_whole and earlier.reply != "list" else 1)
        for earlier in step.earlier
        if (is_whole := plural(earlier.name) in read) or earlier.name in read
    )
