"""Tests IRCoT's claims on the results of ircot.yaml, and follows the bias from step 3 to the caption.

python benchmarks/claims/ircot.py FOLDER [RATING] [--prefix TEXT]

FOLDER is where the study ran. RATING is a folder of benchmarks/funniness.py, with its readers' ratings.
"""

import argparse
from collections import Counter
from pathlib import Path

import polars as pl
from paired import markdown, rating_difference, ratings_in

from wisecrack.data.artifacts import read_artifact
from wisecrack.evaluation.table import MethodScores
from wisecrack.evaluation.tokenizers import tokenize
from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.models.embeddings import Embedder
from wisecrack.paths import RESOURCES
from wisecrack.prompting.rows import IS_OK, picture_of

# In each pair, the paper finds the first more specific.
CLAIMS = [
    ("reference", "simple"),
    ("ircot", "simple"),
    ("ircot", "plain"),
    ("ircot_lb", "ircot"),
    ("ircot_ns", "ircot_res"),
    ("ircot_ns_lb", "ircot_ns"),
    ("ircot_lb", "trained_pl"),
    ("trained_pl", "trained_ce"),
    ("ircot_ns_lb", "reference"),
]
RESOLVERS = {"smollm3": ["ircot", "ircot_lb"], "smolvlm": ["ircot_res", "ircot_ns", "ircot_ns_lb"]}
STOP_WORDS = set((RESOURCES / "stop_words/en.txt").read_text(encoding="utf-8").split())
OPENING = "This happened because"


class Results:
    def __init__(self, folder: Path) -> None:
        self._results, cache = folder / "results", folder / "cache"
        self._embedder = Embedder(find_checkpoint("google/siglip-base-patch16-224", None, cache), cache)

    def has(self, table: str) -> bool:
        return (self._results / f"{table}.parquet").exists()

    def read(self, table: str) -> pl.DataFrame:
        return read_artifact(self._results / f"{table}.parquet")

    def differences(self, method: str, other: str, column: str = "caption") -> dict[str, str]:
        """On the pictures that both have a text for."""
        common = self.read("images")
        for name in (method, other):
            own = self.read(f"captions/{name}").filter(IS_OK)
            texts = own.select("image_id", pl.col(column).str.strip_prefix(OPENING).alias(name))
            common = common.join(texts, "image_id", maintain_order="left")
        captions = {name: common[name].to_list() for name in (method, other)}
        scores = MethodScores(
            captions,
            self._embedder.pictures([*map(picture_of, common.to_dicts())]),
            {name: self._embedder.captions(texts) for name, texts in captions.items()},
        )
        rows = scores.differences(other).select("metric", "difference", "low", "high").rows()
        cells = {metric: f"{value:+.3f} ({low:+.3f} to {high:+.3f})" for metric, value, low, high in rows}
        return {"method": method, "against": other, "pictures": str(common.height), **cells}

    def penalised(self, method: str, model: str) -> dict[str, str]:
        """The shares of the texts that use a penalty word."""
        words = set(self.read(f"penalty_tokens/{model}")["word"])
        candidates = self.read(f"candidates/{method}").filter(IS_OK)
        texts = {
            "resolutions": candidates["resolution"],
            "captions": self.read(f"captions/{method}").filter(IS_OK)["caption"],
        }
        shares = {
            name: pl.Series([not words.isdisjoint(own) for own in words_in(each)]).mean()
            for name, each in texts.items()
        }
        return {"method": method, **{name: f"{share:.0%}" for name, share in shares.items()}}

    def handed_on(self, method: str) -> dict[str, str]:
        """Whether resolutions have stock phrases to remove, and whether their words reach the captions."""
        written = words_in(self.read(f"resolutions/{method}").filter(IS_OK)["resolution"])
        phrases = Counter(
            phrase for own in written for phrase in set(zip(own, own[1:], own[2:], strict=False))
        )
        ((phrase, count),) = phrases.most_common(1)
        chosen = self.read(f"captions/{method}").filter(IS_OK)
        pairs = zip(words_in(chosen["resolution"]), words_in(chosen["caption"]), strict=True)
        sharing = sum(bool(set(resolution) & set(caption) - STOP_WORDS) for resolution, caption in pairs)
        return {
            "method": method,
            "commonest phrase": f"{' '.join(phrase)}, in {count / len(written):.0%}",
            "captions with a word of their resolution": f"{sharing / chosen.height:.0%}",
        }


def words_in(texts: pl.Series) -> list[list[str]]:
    return tokenize(texts.str.strip_prefix(OPENING).to_list(), "simple")


def main(folder: Path, rating: Path | None, prefix: str) -> None:
    results, ratings = Results(folder), rating and ratings_in(rating, lowest=1)
    claims = [pair for pair in CLAIMS if all(results.has(f"captions/{name}") for name in pair)]
    rows = [results.differences(*pair) for pair in claims]
    if ratings is not None:
        rows = [
            row | {"rating": rating_difference(ratings, *(prefix + name for name in pair))}
            for row, pair in zip(rows, claims, strict=True)
        ]
    print(markdown("The captions", rows))
    print(markdown("From step 3 to step 4", [results.handed_on("ircot")]))
    steered = [pair for pair in claims if all(name.startswith("ircot") for name in pair)]
    if steered:
        print(
            markdown("The chosen resolutions", [results.differences(*pair, "resolution") for pair in steered])
        )
        rows = [results.penalised(method, model) for model, own in RESOLVERS.items() for method in own]
        print(markdown("Texts with a penalty word", rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("rating", type=Path, nargs="?")
    parser.add_argument("--prefix", default="", help="what the methods' names start with in RATING")
    main(**vars(parser.parse_args()))
