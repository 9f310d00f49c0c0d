"""Prompt files: a question as a Jinja template, and how its replies are sampled."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import jinja2.meta
import yaml
from jinja2.sandbox import SandboxedEnvironment
from pydantic import BaseModel, ConfigDict, PositiveInt, ValidationError, field_validator

from wisecrack.errors import WisecrackError
from wisecrack.models.interface import Sampling
from wisecrack.models.settings import Style
from wisecrack.validation import first_fault

_JINJA = SandboxedEnvironment(undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
_compiled = cache(_JINJA.from_string)


class Prompt(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    style: Style
    question: str
    opening: str = ""
    openings: tuple[str, ...] = ()  # with `chat: false`, each reply starts with another of these
    options: tuple[str, ...] = ()  # answers that a step scores, where it samples none
    picture: bool = True  # whether a model that can see it is shown it
    chat: bool = True  # false: a chain's text-only model continues the question as plain text
    tuned: bool = True  # false: the model is asked without the adapter in its settings
    sampling: Sampling = Sampling(max_tokens=100)
    least_items: PositiveInt | None = None  # with this many usable lines, the rest are not asked for again
    most_items: PositiveInt | None = None  # a step's count is cut to this

    @field_validator("sampling")
    @classmethod
    def _is_possible(cls, sampling: Sampling) -> Sampling:
        if (
            sampling.max_tokens < 1
            or min(sampling.temperature, sampling.top_k) < 0
            or not 0 < sampling.top_p <= 1
        ):
            raise ValueError("needs max_tokens >= 1, temperature >= 0, top_k >= 0 and 0 < top_p <= 1")
        return sampling

    @property
    def variables(self) -> set[str]:
        return jinja2.meta.find_undeclared_variables(_JINJA.parse(self.question))

    def render(self, facts: Mapping[str, Any]) -> str:
        return _compiled(self.question).render(facts)


def load_prompt(
    folders: Sequence[Path], style: Style, name: str, known: Collection[str] | None = None
) -> Prompt:
    """Read `STYLE/NAME.yaml`, or `NAME.yaml`, from the first folder that has it. It may use `known`."""
    relative = Path(style, f"{name}.yaml")
    places = (folder / each for folder in folders for each in (relative, relative.name))
    path = next(filter(Path.is_file, places), None)
    if path is None:
        raise WisecrackError(f"there is no prompt {relative} in {' or '.join(map(str, folders))}")
    try:
        content = yaml.safe_load(path.read_bytes())
        fields = content if isinstance(content, dict) else {}
        prompt = Prompt.model_validate(fields | {"name": name, "style": style})
        used = prompt.variables
    except (yaml.YAMLError, jinja2.TemplateSyntaxError, ValidationError) as error:
        raise WisecrackError(f"{path}: {first_fault(error, Prompt)}") from None
    if known is not None and (unknown := used - set(known)):
        raise WisecrackError(
            f"{path}: {min(unknown)} is unknown; this step has {sorted(known) or 'no variables'}"
        )
    return prompt
