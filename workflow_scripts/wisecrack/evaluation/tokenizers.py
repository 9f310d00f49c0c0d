"""Splitting captions into the words that the metrics count."""

import shutil
import subprocess
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import regex

from wisecrack.data.unspaced import segments
from wisecrack.data.words import WORD
from wisecrack.errors import WisecrackError

Tokenizer = Literal["simple", "ptb", "icu"]

_WORD = regex.compile(f"{WORD}(?:'{WORD})*")
_STRAIGHT_APOSTROPHES = str.maketrans("\u2018\u2019", "''")


def tokenize(captions: Sequence[str], tokenizer: Tokenizer) -> list[list[str]]:
    """The lower-case words of each caption, without punctuation."""
    if tokenizer == "simple":
        return [_WORD.findall(_folded(caption)) for caption in captions]
    if tokenizer == "ptb":
        return _ptb_words(captions)
    if tokenizer == "icu":
        return [[word for word in segments(_folded(text)) if _WORD.search(word)] for text in captions]
    raise WisecrackError(f"Unknown tokenizer {tokenizer!r}: choose 'simple', 'ptb' or 'icu'")


def _folded(caption: str) -> str:
    return unicodedata.normalize("NFKC", caption).lower().translate(_STRAIGHT_APOSTROPHES)


def _ptb_words(captions: Sequence[str]) -> list[list[str]]:
    """Run pycocoevalcap's Java tokenizer.

    Its Python wrapper is left out: that writes into its own install folder, prints to the terminal,
    and ignores a failure of Java.
    """
    try:
        from pycocoevalcap.tokenizer import ptbtokenizer
    except ImportError as error:
        raise WisecrackError("The ptb tokenizer needs pycocoevalcap: pip install pycocoevalcap") from error
    java = shutil.which("java")
    if java is None:
        raise WisecrackError("The ptb tokenizer needs Java, and there is no `java` on the PATH")

    jar = Path(ptbtokenizer.__file__).with_name(ptbtokenizer.STANFORD_CORENLP_3_4_1_JAR)
    run = subprocess.run(
        [java, "-cp", jar, "edu.stanford.nlp.process.PTBTokenizer", "-preserveLines", "-lowerCase"],
        # Captions are matched to output by line, so any kind of line break in one would shift the rest.
        input="".join(" ".join(caption.splitlines()) + "\n" for caption in captions),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if run.returncode != 0:
        cause = run.stderr.strip().partition("\n")[0]
        raise WisecrackError(f"The ptb tokenizer's Java exited with status {run.returncode}: {cause}")
    lines = run.stdout.splitlines()
    if len(lines) != len(captions):
        raise WisecrackError(f"The ptb tokenizer gave {len(lines)} lines for {len(captions)} captions")
    punctuation = set(ptbtokenizer.PUNCTUATIONS)
    return [[word for word in line.split() if word not in punctuation] for line in lines]
