"""Prompt files: a question as a Jinja template, and how its replies are sampled."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args

import jinja2
import jinja2.meta
import yaml
from jinja2.sandbox import SandboxedEnvironment
from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from wisecrack.errors import WisecrackError
from wisecrack.models.interface import Sampling
from wisecrack.validation import first_fault

Style = Literal["stepwise", "joint"]

_CHAIN = {"description", "incongruity", "count"}
_IN_BOTH_STYLES = {
    "offensiveness": {"caption", "description", "incongruity", "resolution"},
    "judge": {"captions"},
    "consequence": {"sentiment"},
    "second_sentence": {"first_sentence", "keywords"},
    "mts_praise": {"keywords"},
    "mts_synthesis": {"praise", "situation"},
}
# What each step knows when it asks. Any other prompt is asked of the picture alone.
VARIABLES: dict[tuple[Style, str], set[str]] = {
    ("stepwise", "incongruity"): {"description"},
    ("stepwise", "resolutions"): _CHAIN,
    ("stepwise", "trained_resolutions"): _CHAIN,
    ("stepwise", "candidates"): _CHAIN | {"resolution"},
    ("joint", "incongruity"): {"description"},
    ("joint", "resolutions"): _CHAIN,
    ("joint", "trained_resolutions"): _CHAIN,
    ("joint", "candidates"): _CHAIN | {"resolutions"},
    ("joint", "selection"): {"captions"},
    ("stepwise", "cot_caption"): {"reasoning"},
    **{(style, name): known for style in get_args(Style) for name, known in _IN_BOTH_STYLES.items()},
}

_JINJA = SandboxedEnvironment(undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
_compiled = cache(_JINJA.from_string)


class Prompt(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    style: Style
    question: str
    opening: str = ""
    options: tuple[str, ...] = ()  # answers that a step scores, where it samples none
    picture: bool = True  # whether the model is shown it
    sampling: Sampling = Sampling(max_tokens=100)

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

    def render(self, facts: Mapping[str, Any]) -> str:
        return _compiled(self.question).render(facts)


def load_prompt(folders: Sequence[Path], style: Style, name: str) -> Prompt:
    """Read `STYLE/NAME.yaml` from the first folder that has it."""
    relative = Path(style, f"{name}.yaml")
    path = next((folder / relative for folder in folders if (folder / relative).is_file()), None)
    if path is None:
        raise WisecrackError(f"there is no prompt {relative} in {' or '.join(map(str, folders))}")
    try:
        content = yaml.safe_load(path.read_bytes())
        fields = content if isinstance(content, dict) else {}
        prompt = Prompt.model_validate(fields | {"name": name, "style": style})
        used = jinja2.meta.find_undeclared_variables(_JINJA.parse(prompt.question))
    except (yaml.YAMLError, jinja2.TemplateSyntaxError, ValidationError) as error:
        raise WisecrackError(f"{path}: {first_fault(error)}") from None
    known = VARIABLES.get((style, name), set())
    if unknown := used - known:
        raise WisecrackError(
            f"{path}: {min(unknown)} is unknown; this step has {sorted(known) or 'no variables'}"
        )
    return prompt
