"""Turning NLTK's packages into the tables that `Lexicon` reads.

NLTK takes seconds to open WordNet, and refuses a folder that a group shares. So it reads them once, here.
"""

import io
import json
import pickle
import tempfile
import warnings
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wisecrack.errors import WisecrackError
from wisecrack.validation import first_fault

WORDNET = "corpora/wordnet"
SENTIWORDNET = "corpora/sentiwordnet"
VADER = "sentiment/vader_lexicon"
TAGGER = "taggers/averaged_perceptron_tagger_eng"
PICKLED_TAGGER = "taggers/averaged_perceptron_tagger"  # the same weights, as conda-forge has them
PACKAGES = (WORDNET, SENTIWORDNET, VADER, TAGGER)
TABLES = ("valences", "inflections", "antonyms", "examples", "ratings", "tagger")

_PARTS_OF_SPEECH = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}

Scores = dict[tuple[str, int], float]  # by a synset's part of speech and offset


def make_tables(source: Path) -> dict[str, Any]:
    """`source` is an nltk_data folder, whose packages may be zipped, or a conda prefix that holds one."""
    in_prefix = source / "lib" / "nltk_data"
    root = in_prefix if in_prefix.is_dir() else source
    try:
        scores, valences = _sentiwordnet(_read(root, SENTIWORDNET, "SentiWordNet_3.0.0.txt").decode())
        tables = {"valences": valences, "ratings": _ratings(root), "tagger": _tagger(root)}
        with _wordnet(root) as wordnet:
            return tables | {
                "inflections": _inflections(root, wordnet),
                "antonyms": {pos: _antonyms(wordnet, pos, scores) for pos in "ar"},
                "examples": [example for synset in wordnet.all_synsets() for example in synset.examples()],
            }
    except (zipfile.BadZipFile, zlib.error, pickle.UnpicklingError, EOFError, ValueError) as error:
        raise WisecrackError(f"a package in {root} is damaged ({first_fault(error)})") from error


def _has(root: Path, package: str) -> bool:
    return (root / package).is_dir() or (root / f"{package}.zip").is_file()


def _read(root: Path, package: str, name: str) -> bytes:
    try:
        if (root / package).is_dir():
            return (root / package / name).read_bytes()
        with zipfile.ZipFile(root / f"{package}.zip") as archive:
            return archive.read(f"{Path(package).name}/{name}")
    except (FileNotFoundError, KeyError) as error:
        raise WisecrackError(f"{root} has no {package}/{name}") from error


def _sentiwordnet(text: str) -> tuple[Scores, dict[str, dict[str, float]]]:
    """Positive minus negative for each synset, and for each word, whose nth sense has the weight 1/n."""
    scores: Scores = {}
    senses: dict[tuple[str, str], dict[int, float]] = defaultdict(dict)
    for line in text.splitlines():
        if line.startswith(tuple(_PARTS_OF_SPEECH)):
            pos, offset, positive, negative, terms, _ = line.split("\t", 5)
            score = scores[pos, int(offset)] = float(positive) - float(negative)
            for term in terms.split():
                word, _, rank = term.rpartition("#")
                senses[pos, word][int(rank)] = score
    valences: dict[str, dict[str, float]] = {pos: {} for pos in _PARTS_OF_SPEECH}
    for (pos, word), ranked in senses.items():
        if "_" not in word:
            total = sum(score / rank for rank, score in ranked.items())
            valences[pos][word] = round(total / sum(1 / rank for rank in ranked), 3)
    return scores, valences


def _ratings(root: Path) -> dict[str, float]:
    lines = _read(root, VADER, "vader_lexicon.txt").decode().strip().splitlines()
    return {word: float(mean) for word, mean, *_ in (line.split("\t") for line in lines)}


class _DataUnpickler(pickle.Unpickler):
    """Reads plain data, and runs no code."""

    def find_class(self, module: str, name: str) -> type:
        if name != "set":
            raise pickle.UnpicklingError(f"the tagger asks for {module}.{name}")
        return set


def _tagger(root: Path) -> list[Any]:
    if _has(root, PICKLED_TAGGER) and not _has(root, TAGGER):
        pickled = _read(root, PICKLED_TAGGER, "averaged_perceptron_tagger.pickle")
        weights, known, classes = _DataUnpickler(io.BytesIO(pickled)).load()
    else:
        weights, known, classes = (
            json.loads(_read(root, TAGGER, f"averaged_perceptron_tagger_eng.{part}.json"))
            for part in ("weights", "tagdict", "classes")
        )
    return [weights, known, sorted(classes)]


@contextmanager
def _wordnet(root: Path) -> Iterator[Any]:
    import nltk
    from nltk.corpus.reader.wordnet import WordNetCorpusReader

    class EnglishReader(WordNetCorpusReader):
        def map_wn(self, version: str = "wordnet") -> None:
            """Only other languages need the map, for which NLTK would look for a second WordNet."""

    patterns = ("index.{}", "data.{}", "{}.exc")
    names = [
        "lexnames",
        *(pattern.format(part) for pattern in patterns for part in _PARTS_OF_SPEECH.values()),
    ]
    # NLTK reads only private files, from a folder on its search path.
    with tempfile.TemporaryDirectory() as private, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        for name in names:
            Path(private, name).touch(mode=0o600)
            Path(private, name).write_bytes(_read(root, WORDNET, name))
        nltk.data.path.append(private)
        try:
            yield EnglishReader(private, None)
        finally:
            nltk.data.path.remove(private)


def _inflections(root: Path, wordnet: Any) -> dict[str, Any]:
    inflections = {}
    for pos, part in _PARTS_OF_SPEECH.items():
        lines = _read(root, WORDNET, f"{part}.exc").decode().splitlines()
        inflections[pos] = {
            "irregular": {form: bases for form, *bases in map(str.split, lines)},
            "endings": wordnet.MORPHOLOGICAL_SUBSTITUTIONS[pos],
        }
    return inflections


def _antonyms(wordnet: Any, pos: str, scores: Scores) -> dict[str, list[str]]:
    """The antonyms of each word's two commonest senses, where those are negative.

    Most adjectives have none of their own, and take those of the adjective that they are similar to.
    """
    antonyms = {}
    for word in wordnet.all_lemma_names(pos):
        found = []
        senses = [lemma for lemma in wordnet.lemmas(word, pos) if lemma.name() == word]
        for lemma in senses[:2]:
            synset = lemma.synset()
            if scores.get((pos, synset.offset()), 0) < 0:
                heads = synset.similar_tos() if synset.pos() == "s" else []
                akin = [lemma, *(other for group in (synset, *heads) for other in group.lemmas())]
                found += [antonym.name() for other in akin for antonym in other.antonyms()]
        if found and "_" not in word:
            antonyms[word] = list(dict.fromkeys(found))
    return antonyms
