import polars as pl

from wisecrack.data.artifacts import read_artifact
from wisecrack.data.sources import Tracked
from wisecrack.errors import WisecrackError
from wisecrack.humor.penalty import penalty_tokens, spell_out, word_weights
from wisecrack.humor.vocabulary import Vocabulary
from wisecrack.prompting.rows import IS_OK, gathered
from wisecrack.steps.job import Job


def run(
    job: Job,
    stop_words: Tracked,
    opening: str,
    built_in: Tracked | None,
    min_pictures: int,
    literal: bool,
    most_tokens: int | None,
) -> None:
    checkpoint = job.checkpoint("tokenizer")
    vocabulary = Vocabulary(checkpoint.folder(), stop_words.path)
    if built_in:
        penalty = spell_out(word_weights(read_artifact(built_in.path)), vocabulary)
        why_none = f"{checkpoint.name} has a token for none of the built-in penalty words"
    else:
        # The opening is our words, not the model's.
        written = job.read("resolutions").with_columns(pl.col("resolution").str.strip_prefix(opening))
        resolved = job.with_pictures(gathered(written, texts="resolution"))
        documents = resolved.filter(IS_OK, split="train").unique("sha256")["texts"].to_list()
        background = job.read("background")
        penalty = penalty_tokens(
            documents, background, vocabulary, min_pictures=min_pictures, literal=literal
        )
        why_none = (
            f"no word is in the resolutions of {min_pictures} of the {len(documents)} training pictures; "
            "add pictures, lower penalty.min_pictures, or set penalty.source to built_in"
        )
    # With none, a row would be labelled as biased without being so.
    if penalty.is_empty():
        raise WisecrackError(f"there are no penalty tokens: {why_none}")
    job.write(penalty[:most_tokens])
