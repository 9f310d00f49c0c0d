"""Penalty tokens: those that resolutions use for many pictures, and plain captions do not (section 4.2)."""

from collections.abc import Mapping, Sequence

import polars as pl

from wisecrack.data.unspaced import is_unspaced
from wisecrack.errors import WisecrackError
from wisecrack.humor.vocabulary import Vocabulary

SCHEMA = pl.Schema(
    {"token_id": pl.Int64(), "token": pl.String(), "word": pl.String(), "weight": pl.Float64()}
)


def penalty_tokens(
    resolutions: Sequence[Sequence[str]],
    background: pl.DataFrame,
    vocabulary: Vocabulary,
    *,
    min_pictures: int,
    literal: bool,
) -> pl.DataFrame:
    """Weigh each token by its share of the pictures' resolutions, less its share in `background`.

    With `literal`, these are the tokens as counted, fragments of words included. Otherwise they are
    the whole words among them, each in all its spellings.
    """
    if not vocabulary.made(background):
        raise WisecrackError("the COCO token counts were made with another tokenizer")
    ordinary = dict(background.select("token_id", "share").iter_rows())
    weights = {
        token: weight
        for token, count in vocabulary.document_counts(resolutions).items()
        if count >= min_pictures and (weight := count / len(resolutions) - ordinary.get(token, 0)) > 0
    }
    if literal:
        texts = vocabulary.spellings
        return _ranked([(token, texts[token], texts[token].strip(), weights[token]) for token in weights])

    used = {word for texts in resolutions for word in vocabulary.content_words(" ".join(texts))}
    # A lone letter is a fragment, but one kanji can be a word.
    words = (word for word in used if len(word) > 1 or is_unspaced(word))
    whole = {word: tokens[0] for word in words if len(tokens := vocabulary.tokens_in(word)) == 1}
    return spell_out({word: weights[token] for word, token in whole.items() if token in weights}, vocabulary)


def spell_out(words: Mapping[str, float], vocabulary: Vocabulary) -> pl.DataFrame:
    """The penalty tokens of any vocabulary, from weights for words."""
    texts = vocabulary.spellings
    return _ranked(
        [(token, texts[token], word, words[word]) for word in words for token in vocabulary.variants(word)]
    )


def word_weights(penalty: pl.DataFrame) -> dict[str, float]:
    return dict(penalty.select("word", "weight").iter_rows())


def token_weights(penalty: pl.DataFrame) -> dict[int, float]:
    return dict(penalty.select("token_id", "weight").iter_rows())


def _ranked(rows: Sequence[tuple[int, str, str, float]]) -> pl.DataFrame:
    return pl.DataFrame(rows, SCHEMA, orient="row").sort(
        "weight", "word", "token_id", descending=[True, False, False]
    )
