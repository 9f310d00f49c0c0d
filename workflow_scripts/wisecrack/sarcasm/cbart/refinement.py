"""Parallel refinement: each round labels every token of every draft, and then fills all the masks at once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from wisecrack.sarcasm.cbart.drafts import Draft
from wisecrack.sarcasm.cbart.model import padded
from wisecrack.sarcasm.cbart.vocabulary import CbartVocabulary

ROUNDS = 10
REPETITION_PENALTY = 2.0


@dataclass(frozen=True)
class Refiner:
    model: Any
    vocabulary: CbartVocabulary
    top_p: float

    def refine(self, drafts: Sequence[Draft], randoms: Sequence[np.random.Generator]) -> list[Draft]:
        """Each draft has its own random numbers, and leaves the batch once a round has not changed it."""
        drafts, changing = list(drafts), list(range(len(drafts)))
        for _ in range(ROUNDS):
            edited = self._round([drafts[i] for i in changing], [randoms[i] for i in changing])
            changed = {i: draft for i, draft in zip(changing, edited, strict=True) if draft != drafts[i]}
            drafts = [changed.get(i, draft) for i, draft in enumerate(drafts)]
            if not (changing := list(changed)):
                break
        return drafts

    @torch.inference_mode()
    def _round(self, drafts: list[Draft], randoms: list[np.random.Generator]) -> list[Draft]:
        mask, pad, device = self.vocabulary.mask, self.vocabulary.pad, self.model.device
        tokens = padded([draft.tokens for draft in drafts], pad).to(device)
        states, label_logits = self.model.read(tokens)
        drafts = [
            draft.masked(labels[: len(draft.tokens)], mask)
            for draft, labels in zip(drafts, label_logits.argmax(dim=-1).tolist(), strict=True)
        ]
        if rows := [row for row, draft in enumerate(drafts) if mask in draft.tokens]:
            templates = padded([drafts[row].tokens for row in rows], pad).to(device)
            masks = templates == mask
            logits = self.model.fill(tokens[rows], states[rows], templates, masks).cpu()
            for row, own in zip(rows, logits.split(masks.sum(dim=1).tolist()), strict=True):
                drafts[row] = self._filled(drafts[row], own.numpy(), randoms[row])
        return drafts

    def _filled(self, draft: Draft, logits: np.ndarray, random: np.random.Generator) -> Draft:
        vocabulary, tokens = self.vocabulary, list(draft.tokens)
        seen = logits[:, tokens]
        logits[:, tokens] = np.where(seen > 0, seen / REPETITION_PENALTY, seen * REPETITION_PENALTY)
        places = [place for place, token in enumerate(tokens) if token == vocabulary.mask]
        for place, row in zip(places, logits, strict=True):
            allowed = vocabulary.writable
            if draft.follows_keyword(place):  # or "spill" could grow into "spillover"
                allowed = allowed & vocabulary.word_starts
            tokens[place] = nucleus_sample(
                np.where(allowed, row[: len(allowed)], -np.inf), self.top_p, random
            )
        return replace(draft, tokens=tokens)


def nucleus_sample(logits: np.ndarray, top_p: float, random: np.random.Generator) -> int:
    """One of the fewest likeliest tokens that together have `top_p` of the probability."""
    weights = np.exp(logits - logits.max())
    ranked = np.sort(weights)[::-1]
    mass = ranked.cumsum(dtype=np.float64)
    nucleus = np.flatnonzero(weights >= ranked[mass.searchsorted(top_p * mass[-1])])
    chances = weights[nucleus].astype(np.float64)
    return int(random.choice(nucleus, p=chances / chances.sum()))
