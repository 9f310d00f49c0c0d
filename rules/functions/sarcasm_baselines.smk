# The inputs and params that ../sarcasm_baselines.smk works out.

from pathlib import Path

from wisecrack.data.demo import DEMO_SARCASM
from wisecrack.data.folders import file_stamp
from wisecrack.data.sources import PictureSource

PAIRED_PICTURES = PictureSource([sarcasm.pairs.images] if sarcasm.pairs.images else None, [])
PAIRS_DATASET = None if sarcasm.pairs.captions else sarcasm.pairs.dataset


def adapter_of_tuned(method):
    return sarcasm.methods[method].adapter


def model_of_tuned(method):
    return settings.adapters[adapter_of_tuned(method)].model


def prompt_of_tuned(method):
    return training_prompt(settings.adapters[adapter_of_tuned(method)])


def base_of(cbart):
    return sarcasm.cbart[cbart].base


def corpus_of(cbart):
    return sarcasm.cbart[cbart].corpus


def stamp_of_corpus(cbart):
    return file_stamp(Path(corpus_of(cbart)).expanduser())
