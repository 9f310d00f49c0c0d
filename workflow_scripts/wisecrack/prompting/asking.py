"""Fills in forms by asking a model, again with a new seed where a reply will not do."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from wisecrack.data.store import digest
from wisecrack.models.cached import CachedModel
from wisecrack.models.interface import LogitBias, Picture, Reply, Request
from wisecrack.prompting.flaws import words
from wisecrack.prompting.forms import CUT_OFF, Form
from wisecrack.prompting.prompts import Prompt

# If three replies in ten are spoilt, this loses one request in 170,000.
ATTEMPTS = 10
RETRY_TEMPERATURE = 0.7  # a greedy reply would only come out the same again


@dataclass(frozen=True)
class Asker:
    model: CachedModel
    seed: int
    bias: LogitBias = field(default_factory=dict)

    def fill(self, prompt: Prompt, forms: Sequence[tuple[Picture, Form]]) -> None:
        for attempt in range(ATTEMPTS):
            unfilled = [(picture, form) for picture, form in forms if form.questions()]
            requests = [
                _fitted(self._request(prompt, picture, form.questions(), attempt), prompt, form)
                for picture, form in unfilled
            ]
            for (_, form), replies in zip(unfilled, self._replies(prompt, requests), strict=True):
                form.take(replies)

    def ask(
        self, prompt: Prompt, asked: Sequence[tuple[Picture, Sequence[str]]], attempt: int
    ) -> list[list[Reply]]:
        """One reply to each question, whatever it is like."""
        return self._replies(prompt, [self._request(prompt, *each, attempt) for each in asked])

    def _replies(self, prompt: Prompt, requests: Sequence[Request]) -> list[list[Reply]]:
        answers = self.model.generate(requests, self.bias)
        return [[_with_opening(prompt.opening, reply) for reply in replies] for replies in answers]

    def _request(self, prompt: Prompt, picture: Picture, questions: Sequence[str], attempt: int) -> Request:
        sampling = prompt.sampling
        if attempt and not sampling.temperature:
            sampling = replace(sampling, temperature=RETRY_TEMPERATURE)
        # The method is not in the seed, so two methods differ by their settings and not by luck.
        seed = int(digest([self.seed, picture.sha256, prompt.name, attempt])[:8], 16)
        return Request(picture if prompt.picture else None, tuple(questions), sampling, seed, prompt.opening)


def _fitted(request: Request, prompt: Prompt, form: Form) -> Request:
    sampling = request.sampling
    # A stepwise prompt's limit is there to keep lines short.
    if form.fault == CUT_OFF and prompt.style == "joint":
        sampling = replace(sampling, max_tokens=2 * sampling.max_tokens)
    return replace(request, sampling=sampling, items=form.items)


def _with_opening(opening: str, reply: Reply) -> Reply:
    # The opening alone must not pass for an answer.
    return replace(reply, text=opening + reply.text) if words(reply.text) else reply
