"""The baselines that turn a sentimental caption into sarcasm without seeing the picture."""

from collections.abc import Sequence

import numpy as np

from wisecrack.models.classifier import Classifier
from wisecrack.prompting.asking import Asker
from wisecrack.prompting.forms import Statement
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.rows import Row, answered, is_ok
from wisecrack.sarcasm.contradiction import contradiction
from wisecrack.sarcasm.lexicon import Lexicon
from wisecrack.sarcasm.retrieval import Corpus

MOST_RETRIEVED = 10  # each costs a pass of the MNLI model


def retrieve_and_rank(rows: Sequence[Row], corpus: Corpus, nli: Classifier) -> list[Row]:
    """SC-R3: the first sentence, and the retrieved one that contradicts it most, if there is any."""
    usable = [row for row in rows if is_ok(row)]
    found = [_retrieved(row, corpus) for row in usable]
    pairs = [
        (row["first_sentence"], text) for row, texts in zip(usable, found, strict=True) for text in texts
    ]
    scores = dict(zip(pairs, contradiction(nli, pairs), strict=True))
    results = [row for row in rows if not is_ok(row)]
    for row, texts in zip(usable, found, strict=True):
        first = row["first_sentence"]
        _, _, second = max(((scores[first, text], -len(text), text) for text in texts), default=(0, 0, None))
        results.append(
            {**row, "second_sentence": second, "caption": f"{first} {second}" if second else first}
        )
    return results


def _retrieved(row: Row, corpus: Corpus) -> list[str]:
    """A small corpus seldom has a whole phrase, so its words are tried too, from the last."""
    phrases = [row["consequence"], *reversed(row["consequence"].split())]
    hits = (corpus.about(phrase, row["first_sentence"], MOST_RETRIEVED) for phrase in phrases)
    return next(filter(None, hits), [])


def neutralise(rows: Sequence[Row], classifier: Classifier, lexicon: Lexicon) -> list[Row]:
    """SC-MTS, stage 1: the content words, less those whose absence moves the sentiment unusually far."""
    words = {row["image_id"]: lexicon.content_words(row["sentiment"]) for row in rows if is_ok(row)}
    variants = {
        name: [" ".join(own), *(" ".join(own[:at] + own[at + 1 :]) for at in range(len(own)))]
        for name, own in words.items()
    }
    texts = [text for own in variants.values() for text in own]
    negativity = dict(zip(texts, classifier.probability_of("negative", texts), strict=True))

    def neutral(name: str) -> list[str]:
        whole, *without = (negativity[text] for text in variants[name])
        shifts = np.abs(whole - np.array(without or [whole]))
        return [
            word
            for word, shift in zip(words[name], shifts, strict=False)
            if shift <= shifts.mean() + shifts.std()
        ]

    return [{**row, "keywords": neutral(row["image_id"])} if is_ok(row) else row for row in rows]


def praise_and_combine(
    rows: Sequence[Row], corpus: Corpus, model: Asker, praise: Prompt, synthesis: Prompt
) -> list[Row]:
    """SC-MTS, stages 2 to 4: a positive sentence, a negative situation, and one remark made of both."""
    praised = answered(rows, model, praise, lambda row: Statement(praise.render(row), trim=True), "praise")
    placed = [
        {**row, "situation": next(iter(corpus.nearest(row["keywords"], 1)), row["sentiment"])}
        if is_ok(row)
        else row
        for row in praised
    ]
    return answered(
        placed, model, synthesis, lambda row: Statement(synthesis.render(row), trim=True), "caption"
    )
