# The inputs and params that ../sarcasm.smk works out.

import math

from wisecrack.data.store import file_digest
from wisecrack.paths import RESOURCES
from wisecrack.sarcasm.lexicon_files import default_folder

sarcasm = settings.sarcasm
WRITERS = list(dict.fromkeys(map(settings.model_name, sarcasm.writers)))
# About half of what is drafted has a flaw.
DRAFTS_OF_A_WRITER = math.ceil(2 * sarcasm.candidates / len(WRITERS))
SARCASM_DATASET = study.sarcasm_dataset and f"results/datasets/{study.sarcasm_dataset}.parquet"


def word_lists(wildcards):
    return [
        file_digest(path)
        for path in [*sorted(RESOURCES.glob("sarcasm/*.txt")), RESOURCES / "stop_words/en.txt"]
    ]


def sarcasm_methods(kind):
    return any_of(name for name, method in sarcasm.methods.items() if method.kind == kind)


def scenes_for(keywords):
    return "sarcasm/first_sentences" if keywords == "tags" else "sarcasm/consequences"


def tags_for(keywords):
    return None if keywords == "consequence" else "sarcasm/tags"


def prompted_as(writer):
    """A CBART is asked no prompt, so any style will do."""
    return "eye" if writer in sarcasm.cbart else writer


def sarcastic_candidates(method):
    return f"sarcasm/candidates/{sarcasm.methods[method].keywords}"


def weights_of(method):
    return sarcasm.methods[method].weights
