"""Trains a CBART from bart-base for a few minutes on COCO captions: does it learn, and keep its keywords?

python benchmarks/cbart.py captions_val2017.json [--steps 120] [--keep FOLDER]
"""

import argparse
import json
import re
import tempfile
from pathlib import Path
from statistics import mean
from time import process_time

from workbench import hardware

from wisecrack.data.coco import read_coco_documents
from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.sarcasm.cbart.examples import DAMAGES
from wisecrack.sarcasm.cbart.settings import CbartTraining
from wisecrack.sarcasm.cbart.training import train
from wisecrack.sarcasm.cbart.writer import CbartWriter

BASE, SEED = "facebook/bart-base", 0
TRAIN_SENTENCES, DEV_SENTENCES, BATCH, CHAINS = 10_000, 20, 20, 5
KEYWORD_SETS = [
    ["surfboard", "crash"],
    ["bananas", "fall down"],
    ["person", "kite", "sunburn"],
    ["umbrella", "bus", "traffic jam"],
    ["dog", "frisbee", "park"],
    ["plate", "pizza", "spill"],
    ["train", "delay"],
    ["cat", "laptop"],
]


def learn(captions: Path, steps: int, folder: Path) -> None:
    corpus = folder / "corpus.txt"
    lines = [" ".join(caption.split()) for picture in read_coco_documents(captions) for caption in picture]
    corpus.write_text("\n".join(lines), encoding="utf-8")
    recipe = CbartTraining(
        base="bart",
        corpus=str(corpus),
        train_sentences=TRAIN_SENTENCES,
        dev_sentences=DEV_SENTENCES,
        epochs=steps * BATCH / (TRAIN_SENTENCES * len(DAMAGES)),
        batch_size=BATCH,
        learning_rate=5e-5,
        head_learning_rate=1e-3,
        masks_only=True,
    )
    base, began = find_checkpoint(BASE, None, folder), process_time()
    train(base, corpus, recipe, SEED, "auto", folder)
    print(f"Training took {process_time() - began:.0f} CPU seconds")


def show_curve(folder: Path) -> None:
    print("step  label accuracy  always keeping  mask loss")
    for point in json.loads((folder / "curve.json").read_bytes()):
        if point["split"] == "dev":
            print("{step:4}  {label_accuracy:14.3f}  {keep_share:14.3f}  {mask_loss:9.2f}".format(**point))


def holds(sentence: str, keywords: list[str]) -> bool:
    return bool(re.search(".*".join(rf"\b{keyword}\b" for keyword in keywords), sentence, re.IGNORECASE))


def show_sentences(folder: Path, top_p: float) -> None:
    writer = CbartWriter(find_checkpoint(str(folder / "model"), None, folder), top_p=top_p)
    began = process_time()
    written = list(zip(KEYWORD_SETS, writer.write(KEYWORD_SETS, CHAINS, SEED), strict=True))
    pairs = [(sentence, keywords) for keywords, sentences in written for sentence in sentences]
    print(
        f"\ntop-p {top_p}: {sum(holds(*pair) for pair in pairs)} of {len(pairs)} keep every keyword, "
        f"{mean(len(sentence.split()) for sentence, _ in pairs):.1f} words on average, "
        f"{process_time() - began:.1f} CPU seconds with loading. The first chains:"
    )
    for keywords, sentences in written:
        print(f"  {', '.join(keywords):28}{sentences[0]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("captions", type=Path, help="a file laid out like COCO's captions_val2017.json")
    parser.add_argument("--steps", type=int, default=120)
    parser.add_argument("--keep", type=Path, help="a folder for the model; one that is there is used again")
    arguments = parser.parse_args()
    print(hardware())
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / "model").is_dir():
            learn(arguments.captions, arguments.steps, folder)
        show_curve(folder)
        for top_p in (0.9, 0.5):
            show_sentences(folder, top_p)


if __name__ == "__main__":
    main()
