"""NLTK's four packages with a few dozen words, in their real formats.

The tagger knows these words. It calls others verbs if they end in "ed" or "ing", and nouns otherwise.
"""

import json
from collections import defaultdict
from pathlib import Path

from wisecrack.sarcasm.lexicon_files import fill
from wisecrack.sarcasm.lexicon_tables import SENTIWORDNET, TAGGER, VADER, WORDNET

OPPOSITES = {"bad": "good", "ugly": "beautiful", "dirty": "clean", "boring": "interesting"}
NOUNS = ["bus", "cat", "crash", "day", "dog", "jam", "mouse", "person", "street", "traffic"]
VERBS = ["be", "crash", "fall", "hate", "ride", "sit", "spill"]
EXAMPLES = {
    "crash": ["the ugly day ended with a crash", "he is afraid of a crash"],
    "fall": ["the old shelf is sure to fall down"],
    "hate": ["I hate waiting for the bus", "dogs hate a dirty street"],
    "spill": ["she cleaned up the bad spill"],
}
_PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_IRREGULAR = {"n": "mice mouse\n", "v": "fell fall\nis be\nsat sit\nsitting sit\nwas be\n", "a": "", "r": ""}
_TAGS = {
    "DT": "a an the this",
    "IN": "at by for in of on with",
    "CC": "and but",
    "PRP": "I he she it we they you",
    "RB": "down not very",
    "VBZ": "is has",
    "VBD": "fell sat was",
    "VBP": "are hate",
    "JJ": " ".join([*OPPOSITES, *OPPOSITES.values(), "rainy"]),
    ".": ". ! ?",
    ",": ",",
}


def make_lexicons(folder):
    """Fill `folder` as the download rule would, and give it back."""
    fill(folder, write_packages)
    return folder


def write_packages(root):
    for package, files in packages().items():
        (root / package).mkdir(parents=True)
        for name, text in files.items():
            (root / package / name).write_text(text, newline="\n")
    return root


def packages():
    """The files of each package."""
    scores = dict.fromkeys([*OPPOSITES, "hate"], -1) | dict.fromkeys(OPPOSITES.values(), 1)
    words = {"n": NOUNS, "v": VERBS, "a": [*OPPOSITES, *OPPOSITES.values(), "rainy"], "r": ["down"]}
    wordnet = defaultdict(str, lexnames="00\tall\t0\n")
    sentiwordnet = "# POS\tID\tPosScore\tNegScore\tSynsetTerms\tGloss\n"
    for pos, part in _PARTS.items():
        # A synset is named by where its line starts, so lines of one width make the names easy to tell.
        width = 200
        offsets = {word: number * width for number, word in enumerate(words[pos])}
        wordnet[f"{part}.exc"] = _IRREGULAR[pos]
        for word, offset in offsets.items():
            pointers = f"001 ! {offsets[OPPOSITES[word]]:08} a 0101" if word in OPPOSITES else "000"
            examples = EXAMPLES.get(word, []) if pos == "v" else []
            gloss = "; ".join(["a word", *(f'"{example}"' for example in examples)])
            wordnet[f"data.{part}"] += f"{offset:08} 00 {pos} 01 {word} 0 {pointers} | {gloss}".ljust(
                width - 1
            )
            wordnet[f"data.{part}"] += "\n"
            wordnet[f"index.{part}"] += f"{word} {pos} 1 0 1 0 {offset:08}\n"
            score = 0.625 * scores.get(word, 0)
            sentiwordnet += f"{pos}\t{offset:08}\t{max(score, 0)}\t{max(-score, 0)}\t{word}#1\t{gloss}\n"
    tagger = {
        "weights": {"bias": {"NN": 1}, "i suffix ing": {"VBG": 2}}
        | {f"i suffix {letter}ed": {"VBD": 2} for letter in "abcdefghijklmnopqrstuvwxyz"},
        "tagdict": {
            form: tag
            for tag, known in _TAGS.items()
            for word in known.split()
            for form in (word, word.title())
        },
        "classes": [*_TAGS, "NN", "VBG"],
    }
    return {
        WORDNET: wordnet,
        SENTIWORDNET: {"SentiWordNet_3.0.0.txt": sentiwordnet},
        VADER: {"vader_lexicon.txt": "".join(f"{word}\t{2 * s}\t0.5\t[]\r\n" for word, s in scores.items())},
        TAGGER: {f"{Path(TAGGER).name}.{part}.json": json.dumps(value) for part, value in tagger.items()},
    }
