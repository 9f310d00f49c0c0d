"""The phrases that a model uses whatever the picture."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import polars as pl

from wisecrack.evaluation.tokenizers import tokenize

SCHEMA = pl.Schema({"phrase": pl.String(), "opening": pl.Boolean(), "share": pl.Float64()})
LONGEST = 4
OPENING_WORDS = 3
FEWEST_PICTURES = 3
# Shares of all the captions: a phrase in so many is as stale as can be, and an opening is a stock one.
STALE_PHRASE, STOCK_OPENING = 0.015, 0.006


def learn_phrases(captions: Sequence[str], pictures: Sequence[str]) -> pl.DataFrame:
    """The share of the captions with each word, phrase and opening that several pictures got."""
    uses: Counter[tuple[str, bool]] = Counter()
    seen_for: defaultdict[tuple[str, bool], set[str]] = defaultdict(set)
    for words, picture in zip(tokenize(captions, "simple"), pictures, strict=True):
        found = {(phrase, False) for phrase, _ in _phrases(words, 1)} | {
            (" ".join(words[:OPENING_WORDS]), True)
        }
        uses.update(found)
        for key in found:
            seen_for[key].add(picture)
    rows = [
        (*key, count / len(captions)) for key, count in uses.items() if len(seen_for[key]) >= FEWEST_PICTURES
    ]
    return pl.DataFrame(rows, SCHEMA, orient="row").sort(
        "share", "phrase", "opening", descending=[True, False, False]
    )


class StockPhrases:
    def __init__(self, table: pl.DataFrame) -> None:
        self._shares = dict(table.filter(~pl.col("opening")).select("phrase", "share").iter_rows())
        self._openings = set(table.filter("opening", pl.col("share") >= STOCK_OPENING)["phrase"])

    def opens(self, words: Sequence[str]) -> bool:
        return " ".join(words[:OPENING_WORDS]) in self._openings

    def rarity(self, words: Sequence[str]) -> float:
        """The share of the words that the model did not use for several of the train pictures."""
        return sum(word not in self._shares for word in words) / len(words)

    def freshness(self, words: Sequence[str]) -> float:
        """1 if no word is part of an overused phrase, and 0 if each is part of a stock one."""
        staleness = [0.0] * len(words)
        for phrase, places in _phrases(words, 2):
            for place in places:
                staleness[place] = max(staleness[place], min(1, self._shares.get(phrase, 0) / STALE_PHRASE))
        return 1 - sum(staleness) / len(words)


def _phrases(words: Sequence[str], shortest: int) -> Iterator[tuple[str, range]]:
    for length in range(shortest, LONGEST + 1):
        for start in range(len(words) - length + 1):
            yield " ".join(words[start : start + length]), range(start, start + length)
