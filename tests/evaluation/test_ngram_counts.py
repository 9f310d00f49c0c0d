import math
import shutil

import polars as pl
import pytest

from wisecrack.data.coco import read_coco_documents
from wisecrack.errors import WisecrackError
from wisecrack.evaluation.ngram_counts import NgramCounts, count_ngrams

DOCUMENTS = [["A red bus.", "A red, red bus"], ["The red bus", "A dog"], ["Red wine"]]


def test_an_ngram_counts_once_a_document_and_stays_within_a_caption():
    counts = NgramCounts.from_table(count_ngrams(DOCUMENTS))
    assert counts == NgramCounts("simple", 3, {"a": 2, "bus": 2, "red": 3, "red bus": 2})


def test_rare_and_unseen_ngrams_weigh_the_same():
    weights = NgramCounts.from_table(count_ngrams(DOCUMENTS)).weights(["red", "bus", "wine", "zebra"])
    assert weights == pytest.approx([0, math.log(3 / 2), math.log(3), math.log(3)])


def test_a_table_with_no_shared_ngram_still_describes_itself():
    assert NgramCounts.from_table(count_ngrams([["cat"], ["dog"]])) == NgramCounts("simple", 2, {})


def test_one_document_is_refused():
    with pytest.raises(WisecrackError, match="at least 2 images"):
        count_ngrams([["a cat"]])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda table: table.drop("tokenizer"), "lack these columns: tokenizer"),
        (lambda table: table.filter(pl.col("ngram") != ""), "number of documents"),
        (lambda table: pl.concat([table, table.with_columns(tokenizer=pl.lit("ptb"))]), "one tokenizer"),
    ],
)
def test_a_damaged_table_is_refused(damage, cause):
    with pytest.raises(WisecrackError, match=cause):
        NgramCounts.from_table(damage(count_ngrams(DOCUMENTS)))


@pytest.mark.parametrize("tokenizer", ["simple", "ptb"])
def test_built_in_counts_are_those_of_coco(shared, tokenizer):
    if tokenizer == "ptb" and shutil.which("java") is None:
        pytest.skip("the ptb tokenizer needs Java")
    documents = read_coco_documents(shared / "data" / "coco" / "captions_val2017.json")
    assert NgramCounts.built_in(tokenizer) == NgramCounts.from_table(count_ngrams(documents, tokenizer))
