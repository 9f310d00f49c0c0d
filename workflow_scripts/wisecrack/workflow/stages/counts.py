from pathlib import Path

from wisecrack.data.sources import Tracked
from wisecrack.paths import NGRAM_COUNTS, PENALTY_WORDS, TOKEN_COUNTS
from wisecrack.workflow.engine import Files, Wildcards
from wisecrack.workflow.stage import Stage, refuse


class Counts(Stage):
    """Counts of words: in the background corpus, and in the resolutions that the penalty comes from."""

    def needs_coco(self, _: Wildcards) -> Files:
        return {"coco": "results/datasets/coco.parquet"} if self._settings.coco_captions == "download" else {}

    def needs_penalty_source(self, wildcards: Wildcards) -> Files:
        if self._settings.penalty.source == "built_in":
            return {}
        return {
            **self.shards.pictures(),
            "resolutions": "results/resolution_dataset.parquet",
            "background": f"results/coco/tokens/{wildcards.model}.parquet",
        }

    def coco_tokens(self, _: Wildcards) -> str:
        return self._job("coco_tokens", stop_words=self._stop_words(), source=self._background(TOKEN_COUNTS))

    def coco_ngrams(self, _: Wildcards) -> str:
        tokenizer = self._settings.metrics.tokenizer
        if tokenizer == "ptb":
            self._require_english("the ptb tokenizer")
        return self._job(
            "coco_ngrams", tokenizer=tokenizer, source=self._background(NGRAM_COUNTS.get(tokenizer))
        )

    def penalty_tokens(self, _: Wildcards) -> str:
        penalty = self._settings.penalty
        if is_built_in := penalty.source == "built_in":
            self._require_english("the built-in penalty")
        return self._job(
            "penalty_tokens",
            None if is_built_in else self.shards.learned(),
            stop_words=self._stop_words(),
            opening=self._prompt("teacher", "resolutions").opening,
            built_in=Tracked.of(PENALTY_WORDS) if is_built_in else None,
            **penalty.model_dump(exclude={"source"}),
        )

    def _stop_words(self) -> Tracked:
        return Tracked.of(self._study.prompts.stop_words)

    def _background(self, built_in: Path | None) -> Tracked | None:
        corpus, language = self._settings.coco_captions, self._settings.language
        if isinstance(corpus, Path):
            return Tracked.of(corpus)
        if language != "en":
            refuse(
                f"config: language is {language}, and COCO's captions are English; set coco_captions to a "
                "file of plain captions in that language, in COCO's layout"
            )
        if corpus is None and built_in is None:
            refuse("config: there are no built-in counts for this tokenizer; set coco_captions")
        return Tracked.of(built_in) if built_in and corpus is None else None
