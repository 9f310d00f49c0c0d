"""Where the workflow's own files are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the workflow inside the package; a checkout has it two folders up.
WORKFLOW = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
RESOURCES = WORKFLOW / "resources"

COUNTS = RESOURCES / "counts"
NGRAM_COUNTS = {"simple": COUNTS / "coco_ngrams.parquet", "ptb": COUNTS / "coco_ngrams_ptb.parquet"}
TOKEN_COUNTS = COUNTS / "coco_tokens_smolvlm.parquet"
PENALTY_WORDS = COUNTS / "penalty_words.parquet"
WRITER = RESOURCES / "writer"
RANKER_WEIGHTS = RESOURCES / "ranker" / "ranker.safetensors"
