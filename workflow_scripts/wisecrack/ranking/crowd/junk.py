"""What a small model writes in place of a caption. No crowd has rated that, so it is made up here."""

import random
import re
import string
from collections.abc import Callable, Sequence

from wisecrack.ranking.crowd.text import bare, tidy

# A model-written grammar. Each {name} is filled from the entry of that name.
_GRAMMAR = {
    "description": "{scene}|{scene}|{scene}|{scene}|{frame} {scene}|{frame} {scene}|{scene}. {remark}",
    "scene": "{who} {doing} {where}|{who} is {doing} {where}|{who} and {who} {where}|{thing} {where}"
    "|{who} {using} {thing}|{who} is {using} {thing} {where}|{who} with {thing} {doing} {where}"
    "|{several} {doing} {where}|{several} are {using} {thing}|{thing} with {thing} and {thing}"
    "|{who} {does} {where} while {who} {does} {where}|{who} {does} {where}",
    "frame": "the image shows|this picture depicts|in this cartoon,|a black and white drawing of|there is"
    "|a photo of|in the image we can see|an illustration featuring|a cartoon of|a close-up of",
    "who": "a {being}|a {being}|the {being}|a {look} {being}",
    "several": "two {being}s|a group of {being}s|some {being}s|three {look} {being}s|people|two men",
    "being": "man|woman|boy|girl|person|doctor|king|worker|player|cat|dog|horse|bird|bear|robot|rabbit|cow",
    "look": "small|large|young|tall|white|black|red|green|brown|wooden|colorful|smiling|striped",
    "thing": "a {object}|a {look} {object}|the {object}",
    "object": "table|desk|couch|bed|car|boat|train|tree|window|door|hat|suit|book|plate|ball|phone|sign|cake",
    "doing": "sitting|standing|walking|lying|talking|playing|waiting|flying|eating|working|parked",
    "does": "sits|stands|walks|sleeps|talks|plays|waits|watches",
    "using": "holding|wearing|looking at|riding|carrying|pointing at|pushing|talking to",
    "where": "{beside} {thing}|{beside} {thing}|in a {place}|in the middle of a {place}|in the background",
    "beside": "on|next to|in front of|behind|under|near|on top of|at",
    "place": "room|kitchen|field|street|park|forest|restaurant|desert|city|living room",
    "remark": "{opener} {task}|{opener} {task}:|{subject} {verdict}|{subject} {verdict} because {scene}"
    "|{subject} {verdict}, which {effect}|{label}|{label}: {number}",
    "opener": "here is|sure! here's|i'm sorry, but i cannot write|as an ai, i am unable to give|write"
    "|please provide|this is|i would suggest|i can't help with|i hope you enjoy",
    "task": "a funny caption for this image|a humorous caption|a short, witty caption for the picture"
    "|a description of the image|an answer to that request|a list of possible captions|a joke about {who}",
    "subject": "the image|this picture|the cartoon|the caption|the scene|the joke|the situation|{who}",
    "verdict": "is funny|is humorous|is unusual|is a metaphor for life|is unexpected|is a play on words"
    "|symbolizes freedom|is not clear|seems out of place|represents the human condition",
    "effect": "adds humor|creates a contrast|makes the viewer laugh|suggests a playful mood",
    "label": "caption|funny caption|answer|assistant|title|option {number}|image|none|n/a|untitled|output",
    "number": "1|2|3|10|42|2024",
}
_SLOT = re.compile(r"\{(\w+)\}")
_DANGLING = ("the", "a", "and", "of", "to", "my", "with", "because")


def make_junk(captions: Sequence[str], count: int) -> list[str]:
    """Tidy texts, some of them spoilt from `captions`. The same captions always give the same junk."""
    chance = random.Random("\n".join(captions))
    worded = [words for caption in captions if (words := bare(caption).split())] or [["caption"]]
    return [tidy(_MAKERS[place % len(_MAKERS)](chance, worded)) for place in range(count)]


def _expand(chance: random.Random, name: str) -> str:
    return _SLOT.sub(lambda slot: _expand(chance, slot[1]), chance.choice(_GRAMMAR[name].split("|")))


def _description(chance: random.Random, _: list[list[str]]) -> str:
    return _expand(chance, "description")


def _remark(chance: random.Random, _: list[list[str]]) -> str:
    return _expand(chance, "remark")


def _salad(chance: random.Random, captions: list[list[str]]) -> str:
    return " ".join(chance.choice(chance.choice(captions)) for _ in range(chance.randint(4, 16)))


def _loop(chance: random.Random, captions: list[list[str]]) -> str:
    run = " ".join(chance.choice(captions)[-chance.choice([1, 2, 4, 8]) :])
    return chance.choice([" ", ", ", ". "]).join([run] * chance.randint(3, 8))


def _fragment(chance: random.Random, captions: list[list[str]]) -> str:
    words = chance.choice(captions)
    ends = [end for end, word in enumerate(words, 1) if word in _DANGLING]
    return " ".join(words[: chance.choice([1, *ends])])


def _noise(chance: random.Random, _: list[list[str]]) -> str:
    keys = chance.choice([string.ascii_lowercase, string.digits, string.punctuation, string.printable, ".!?"])
    return " ".join(
        "".join(chance.choices(keys, k=chance.randint(1, 8))) for _ in range(chance.randint(0, 4))
    )


_MAKERS: tuple[Callable[[random.Random, list[list[str]]], str], ...] = (
    *(_description, _description, _remark),
    *(_salad, _loop, _fragment, _noise),
)
