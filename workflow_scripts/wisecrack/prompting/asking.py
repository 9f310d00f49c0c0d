"""Fills in forms by asking a model, again with a new seed where a reply will not do."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import cycle, islice
from typing import Any

import polars as pl

from wisecrack.data.job import Job
from wisecrack.data.store import digest
from wisecrack.models.access import open_model
from wisecrack.models.cached import CachedModel
from wisecrack.models.interface import Example, LogitBias, Picture, Reply, Request
from wisecrack.prompting.flaws import words
from wisecrack.prompting.forms import CUT_OFF, Form
from wisecrack.prompting.originality import LearnedLines
from wisecrack.prompting.prompts import Prompt

# If three replies in ten are spoilt, this loses one request in 170,000.
ATTEMPTS = 10
TRIPS = 2  # where each attempt costs the user a trip, and so part of an answer will do
RETRY_TEMPERATURE = 0.7  # a greedy reply would only come out the same again


@dataclass(frozen=True)
class Asker:
    model: CachedModel
    seed: int
    bias: LogitBias = field(default_factory=dict)
    sees: bool = True  # False: it works from words, whatever the prompt says
    as_chat: bool = False  # for a text-only model that runs here
    learned: LearnedLines | None = None  # lines that it must not pass off as new
    chooser: CachedModel | None = None
    record: Callable[..., None] = lambda **_: None  # is told of each prompt and its reply

    def fill(self, prompt: Prompt, forms: Sequence[tuple[Picture, Form]]) -> None:
        for attempt in range(TRIPS if self.model.takes_trips else ATTEMPTS):
            unfilled = [(picture, form) for picture, form in forms if form.questions()]
            if attempt and self.model.takes_trips:
                unfilled = [(picture, form) for picture, form in unfilled if not form.answers]
            requests = [
                (picture, _fitted(self._request(prompt, picture, form.questions(), attempt), prompt, form))
                for picture, form in unfilled
            ]
            for (_, form), replies in zip(unfilled, self._replies(prompt, requests, attempt), strict=True):
                form.take(replies)

    def ask(
        self, prompt: Prompt, asked: Sequence[tuple[Picture, Sequence[str]]], attempt: int
    ) -> list[list[Reply]]:
        """One reply to each question, whatever it is like."""
        requests = [(picture, self._request(prompt, picture, texts, attempt)) for picture, texts in asked]
        return self._replies(prompt, requests, attempt)

    def score(self, prompt: Prompt, asked: Sequence[tuple[Picture, str, Sequence[str]]]) -> list[list[float]]:
        """The mean log-probability per token of each answer to each question."""
        examples = [
            Example(self._shown(prompt, picture), question, tuple(answers), as_chat=self._chats(prompt))
            for picture, question, answers in asked
        ]
        scored = self.model.score(examples)
        for (picture, *_), example, scores in zip(asked, examples, scored, strict=True):
            for answer, score in zip(example.answers, scores, strict=True):
                self._record(prompt, picture, prompt=example.prompt, reply=answer, score=score)
        return scored

    def _replies(
        self, prompt: Prompt, requests: Sequence[tuple[Picture, Request]], attempt: int
    ) -> list[list[Reply]]:
        drawn = [self._draw_openings(prompt, request) for _, request in requests]
        sent = [_opened(request, own) for (_, request), own in zip(requests, drawn, strict=True)]
        answers: list[list[Reply]] = []
        for (picture, request), own, replies in zip(
            requests, drawn, self.model.generate(sent, self.bias), strict=True
        ):
            openings = own or [prompt.opening] * len(replies)
            for question, opening, reply in zip(request.prompts, openings, replies, strict=True):
                asked = {"opening": opening, "sampling": vars(request.sampling), "seed": request.seed}
                said = {"reply": reply.text, "cut_off": reply.cut_off, "refused": reply.refused}
                self._record(prompt, picture, attempt=attempt + 1, prompt=question, **asked, **said)
            answers.append([*map(_with_opening, openings, replies, strict=True)])
        return answers

    def _draw_openings(self, prompt: Prompt, request: Request) -> list[str]:
        """Only a model that continues plain text can start each reply of a request in another way."""
        if prompt.chat or not self.as_chat:
            return []
        shuffled = random.Random(request.seed).sample(prompt.openings, len(prompt.openings))
        return list(islice(cycle(shuffled), len(request.prompts)))

    def _request(self, prompt: Prompt, picture: Picture, questions: Sequence[str], attempt: int) -> Request:
        sampling = prompt.sampling
        if attempt and not sampling.temperature:
            sampling = replace(sampling, temperature=RETRY_TEMPERATURE)
        # The method is not in the seed, so two methods differ by their settings and not by luck.
        seed = int(digest([self.seed, picture.sha256, prompt.name, attempt])[:8], 16)
        shown = self._shown(prompt, picture)
        return Request(shown, tuple(questions), sampling, seed, prompt.opening, as_chat=self._chats(prompt))

    def _shown(self, prompt: Prompt, picture: Picture) -> Picture | None:
        return picture if prompt.picture and self.sees else None

    def _chats(self, prompt: Prompt) -> bool:
        return self.as_chat and prompt.chat

    def _record(self, asked: Prompt, picture: Picture, /, **exchange: Any) -> None:
        shown = self._shown(asked, picture) is not None
        self.record(sha256=picture.sha256, prompt_name=asked.name, picture_shown=shown, **exchange)


def asker(job: Job, model: str, role: str, seed: int, beta: float = 0, tuned: bool = True) -> Asker:
    """For the job's input `model`, which its output credits under `role`."""
    penalty = job.read("penalty") if beta else None
    cached, record = open_model(job, model, role, penalty, tuned)
    bias = {} if penalty is None else logit_bias(penalty, beta)
    return Asker(cached, seed, bias, record=partial(job.trace.add, model=str(record), beta=beta))


def logit_bias(penalty: pl.DataFrame, beta: float) -> dict[int, float]:
    """IRCoT's Equation 2, negated: as printed, it would promote the tokens that it is meant to suppress."""
    return {token: -beta * weight for token, weight in penalty.select("token_id", "weight").iter_rows()}


def _opened(request: Request, openings: Sequence[str]) -> Request:
    if not openings:
        return request
    return replace(
        request, prompts=tuple(map("{} {}".format, request.prompts, openings, strict=True)), opening=""
    )


def _fitted(request: Request, prompt: Prompt, form: Form) -> Request:
    sampling = request.sampling
    # A stepwise prompt's limit is there to keep lines short.
    if form.fault == CUT_OFF and prompt.style == "joint":
        sampling = replace(sampling, max_tokens=2 * sampling.max_tokens)
    return replace(request, sampling=sampling, items=form.items)


def _with_opening(opening: str, reply: Reply) -> Reply:
    # The opening alone must not pass for an answer.
    return replace(reply, text=opening + reply.text) if words(reply.text) else reply
