"""What the steps that compare methods share: their captions of one common set of pictures."""

import logging

import polars as pl

from wisecrack.data.artifacts import read_artifact
from wisecrack.data.job import Job
from wisecrack.data.manifest import without_copies
from wisecrack.evaluation.ngram_counts import NgramCounts
from wisecrack.evaluation.self_cider import MAX_CAPTIONS
from wisecrack.evaluation.table import MethodScores
from wisecrack.evaluation.tokenizers import Tokenizer
from wisecrack.models.embeddings import Embedder
from wisecrack.prompting.rows import IS_OK, picture_of

log = logging.getLogger(__name__)


class Comparison:
    def __init__(self, job: Job, split: str = "test") -> None:
        self._job = job
        self.files = job.by_name("captions")
        self.tables = {method: read_artifact(path) for method, path in self.files.items()}
        self.pictures = _captioned_by_all(job.pictures(split), self.tables, split)
        self.captions: dict[str, list[str]] = {
            method: self.pictures.join(table, "image_id", maintain_order="left")["caption"].to_list()
            for method, table in self.tables.items()
        }
        for method, path in self.files.items():
            job.inherit(path, prefix=f"{method}.")

    def counts(self, method: str) -> dict[str, int]:
        return {"n_images": self.pictures.height, "n_failed": self.tables[method].filter(~IS_OK).height}

    def scores(self, embedder: Embedder, tokenizer: Tokenizer, seed: int, prefix: str = "") -> MethodScores:
        if self.pictures.height > MAX_CAPTIONS:
            log.warning(
                "SelfCIDEr is of a seeded sample of %d of the %d pictures", MAX_CAPTIONS, self.pictures.height
            )
        return MethodScores(
            self.captions,
            embedder.pictures([picture_of(row) for row in self.pictures.iter_rows(named=True)]),
            {
                method: embedder.captions([prefix + text for text in texts])
                for method, texts in self.captions.items()
            },
            tokenizer,
            NgramCounts.from_table(self._job.read("ngrams")),
            seed,
        )


def _captioned_by_all(pictures: pl.DataFrame, tables: dict[str, pl.DataFrame], split: str) -> pl.DataFrame:
    """Fewer captions score higher, so all methods are judged on one set. Copies of a picture count once."""
    captioned = {method: table.filter(IS_OK) for method, table in tables.items()}
    common = without_copies(pictures)
    for table in captioned.values():
        common = common.join(table, "image_id", "semi", maintain_order="left")
    if common.height < 2:
        worst = min(captioned, key=lambda method: captioned[method].height)
        remedy = f"leave {worst} out" if captioned[worst].height < pictures.height else "add some"
        log.warning(
            "%d %s picture(s) have every method's caption, too few to score; %s", common.height, split, remedy
        )
    return common
