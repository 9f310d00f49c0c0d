"""A chain: steps that each put a prompt to a model, and may read the replies of the earlier ones."""

from typing import Annotated, Literal, Self

from jinja2.defaults import DEFAULT_NAMESPACE
from pydantic import AfterValidator, Field, StringConstraints, model_validator

from wisecrack.fields import Beta, Count, Section
from wisecrack.validation import Name

CAPTION = "caption"
MOST_STEPS = 20
# A step's name is a column of its table and of the corrections, and a variable of later prompts.
_TAKEN = {
    *(CAPTION, "candidates", "corrected", "count", "flaw", "given", "image", "image_id", "index", "items"),
    *("line", "parent", "path", "place", "rating", "reason", "sha256", "split", "status"),
    *("self", "loop", "none", "true", "false", *DEFAULT_NAMESPACE),
}

# prose: a paragraph. line: a reply for each item. list: one reply for them all, where the model is
# prompted jointly. reasoned: thinking that ends in a labelled caption.
ReplyKind = Literal["prose", "line", "list", "reasoned"]


class Step(Section):
    name: Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$")]
    prompt: Name
    model: Name | None = None  # None: the adapter's, or else the writer
    adapter: Name | None = None
    count: Count | Literal["default"] | None = None
    beta: Beta | Literal["default"] = 0.0
    reply: ReplyKind | None = None  # None: by the step's place, and by what its prompt reads

    @model_validator(mode="after")
    def _has_one_model(self) -> Self:
        if self.model and self.adapter:
            raise ValueError("give a model or an adapter, not both: an adapter names its own model")
        return self


def _checked(steps: list[Step]) -> list[Step]:
    """The last step writes the captions, whatever it is called."""
    names = [step.name for step in steps[:-1]]
    for place, step in enumerate(steps):
        has_items = any(earlier.count for earlier in steps[: place + 1])
        if step.reply in (("prose", "reasoned") if has_items else ("list",)):
            raise ValueError(
                f"{step.name} has {'several' if has_items else 'one'} reply, so not {step.reply}"
            )
    for name in names:
        if name in _TAKEN or names.count(name) > 1 or name in map(plural, names):
            raise ValueError(f"the name {name} is taken; give that step another")
    return [*steps[:-1], steps[-1].model_copy(update={"name": CAPTION})]


Chain = Annotated[list[Step], Field(min_length=1, max_length=MOST_STEPS), AfterValidator(_checked)]


def plural(name: str) -> str:
    """The variable that holds all of a step's items."""
    return f"{name}s"
