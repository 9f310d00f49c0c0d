"""The chains that ship: IRCoT (Tanaka et al., 2024, section 4.1), a plain prompt, and a chain of thought."""

from wisecrack.humor.settings import Method
from wisecrack.prompting.chain import CAPTION, Step

DESCRIPTION = Step(name="description", model="eye", prompt="description")
INCONGRUITY = Step(name="incongruity", model="eye", prompt="incongruity")
RESOLUTION = Step(name="resolution", prompt="resolutions", count="default", reply="list")
CANDIDATE = Step(name=CAPTION, prompt="candidates", reply="list")


def steps_of(method: Method, *, is_joint: bool, learned_resolutions: bool) -> list[Step]:
    """The two flags are facts of the method's own model: how it is prompted, and what it was tuned on."""
    own = {"model": method.own_model, "adapter": method.adapter, "beta": method.beta}
    match method.kind:
        case "ircot":
            prompt = "trained_resolutions" if learned_resolutions else RESOLUTION.prompt
            return [
                DESCRIPTION,
                INCONGRUITY,
                RESOLUTION.model_copy(
                    update=own | {"prompt": prompt, "count": method.candidates or "default"}
                ),
                CANDIDATE,
            ]
        case "direct":
            steps = [Step(name=CAPTION, prompt=str(method.prompt))]
        case "cot" if is_joint:
            steps = [Step(name=CAPTION, prompt="cot", reply="reasoned")]
        case "cot":
            # A small model cannot reason and conclude in one reply.
            steps = [Step(name="reasoning", prompt="cot"), Step(name=CAPTION, prompt="cot_caption")]
        case _:
            return method.steps or []
    return [step.model_copy(update=own) for step in steps]
