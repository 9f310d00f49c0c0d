"""What the scene may lead to, in a few words."""

from collections.abc import Sequence
from dataclasses import dataclass

from wisecrack.models.interface import Reply
from wisecrack.prompting.asking import Asker
from wisecrack.prompting.forms import Form
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.replies import first_line
from wisecrack.prompting.rows import Row, answered, failed, is_ok
from wisecrack.sarcasm.bart import Bart
from wisecrack.sarcasm.lexicon import Lexicon
from wisecrack.sarcasm.sieve import is_grim

MOST_WORDS = 3
COMET_BEAMS = 5


@dataclass
class Phrase(Form):
    question: str

    def questions(self) -> list[str]:
        return [] if self.answers else [self.question] * (3 if self.fault else 1)

    def take(self, replies: Sequence[Reply]) -> None:
        whole = [first_line(reply.text) for reply in replies if not (reply.cut_off or reply.refused)]
        if phrase := first_usable(whole):
            self.answers[0] = phrase
        self.fault = f"names no mild consequence in {MOST_WORDS} words"


def ask_consequences(rows: Sequence[Row], model: Asker, prompt: Prompt) -> list[Row]:
    return answered(rows, model, prompt, lambda row: Phrase(prompt.render(row)), "consequence")


def comet_consequences(rows: Sequence[Row], comet: Bart, lexicon: Lexicon) -> list[Row]:
    """As in the paper, COMET sees the caption's content words and the relation Causes."""
    usable = [row for row in rows if is_ok(row)]
    heads = [" ".join(lexicon.content_words(row["sentiment"])) for row in usable]
    results = [row for row in rows if not is_ok(row)]
    for row, beams in zip(
        usable, comet.beams([f"{head} Causes [GEN]" for head in heads], COMET_BEAMS), strict=True
    ):
        phrase = first_usable(beams) or first_usable(
            [" ".join(lexicon.content_words(b)[:MOST_WORDS]) for b in beams]
        )
        results.append(
            {**row, "consequence": phrase} if phrase else failed(row, "consequence: COMET gave none")
        )
    return results


def first_usable(answers: Sequence[str]) -> str | None:
    for answer in answers:
        words = list(dict.fromkeys(answer.lower().strip(" .!").split()))
        words = words[1:] if words[:1] in (["a"], ["an"], ["the"]) else words
        is_plain = all(word.replace("-", "").isalpha() for word in words)
        is_fit = is_plain and 0 < len(words) <= MOST_WORDS and not is_grim(answer)
        # "none" is how COMET's training data says that there is no answer, and PersonX is its subject.
        if is_fit and not {"none", "personx", "persony"} & set(words):
            return " ".join(words)
    return None
