"""The three tasks, and what raters are told about them. Nothing here may hint at a method."""

from typing import Literal, NamedTuple

# These names are stored with the votes, so they never change.
Task = Literal["best", "pair", "criteria"]


class Wording(NamedTuple):
    title: str
    instructions: str


NOTICE = (
    "You will see pictures with captions that try to be funny or sarcastic. They may be unchecked, "
    "and some may be rude, offensive or upsetting. You can skip any picture, and stop at any time."
)
WORDING: dict[Task, Wording] = {
    "best": Wording("Pick the funniest", "Which of these captions is the funniest for this picture?"),
    "pair": Wording("One or the other", "Which of the two captions is funnier for this picture?"),
    "criteria": Wording(
        "Rate the sarcasm", "Score each caption from 0 (lowest) to 5 (highest). Decimals such as 3.5 count."
    ),
}
CRITERIA = {
    "sarcasticness": Wording("Sarcasm", "Is it sarcastic, said of this picture?"),
    "relation": Wording("Relevance", "Is it about this picture?"),
    "humor": Wording("Humour", "Is it funny, with this picture?"),
    "grammaticality": Wording("Grammar", "Is it correct, natural language?"),
    "overall": Wording("Overall", "All in all, is it a good sarcastic caption?"),
}
TOP_SCORE = 5
LONGEST_REASON = 1000
