"""Compare the writer and its chooser in eight bits with the same in float32.

python benchmarks/precision.py [--scenes N]

The texts are captions that the writer once sampled, from resources/writer/ratings.jsonl.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from workbench import alone, hardware

from wisecrack.models.adapter_files import CHOOSER_FILE
from wisecrack.models.backends import load_backend
from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.models.interface import Example, Precision
from wisecrack.paths import WRITER
from wisecrack.prompting.library import PromptLibrary
from wisecrack.prompting.selection import CHOOSERS_QUESTION

CAPTIONS = 8
JOKE = PromptLibrary(None, "en").get("stepwise", "joke")


def scores(
    _: Path, precision: Precision, examples: list[Example], adapter: Path | None, head: Path | None
) -> np.ndarray:
    checkpoint = find_checkpoint("HuggingFaceTB/SmolLM3-3B", None, cache := Path("cache"))
    model = load_backend(checkpoint, precision, cache, adapter, head)
    return np.array([own for _, own in model.score(examples)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scenes", type=int, default=16)
    rated = map(json.loads, (WRITER / "ratings.jsonl").read_text(encoding="utf-8").splitlines())
    scenes = [
        (each["scene"], tuple(each["captions"][:CAPTIONS]))
        for each in rated
        if len(each["captions"]) >= CAPTIONS
    ][: parser.parse_args().scenes]
    written = [Example(None, JOKE.render({"description": scene}), own, as_chat=True) for scene, own in scenes]
    chosen = [Example(None, CHOOSERS_QUESTION.format(scene), own) for scene, own in scenes]
    print(f"{hardware()}\n{len(scenes)} scenes with {CAPTIONS} captions each")

    for precision in ("float32", "int8"):
        perplexity = np.exp(-alone(scores, precision, written, WRITER, None).mean())
        print(f"  The writer's perplexity in {precision}: {perplexity:.2f}", flush=True)
    exact, rounded = (
        alone(scores, each, chosen, None, WRITER / CHOOSER_FILE) for each in ("float32", "int8")
    )
    centred = [(each - each.mean(axis=1, keepdims=True)).ravel() for each in (exact, rounded)]
    picks = rounded.argmax(axis=1)
    lost = (exact.max(axis=1) - exact[np.arange(len(picks)), picks]).mean()
    print(f"  The chooser's scores within a scene agree at r = {np.corrcoef(centred)[0, 1]:.3f}")
    print(f"  It picks the same in {sum(picks == exact.argmax(axis=1))} scenes, and loses {lost:.3f} points")


if __name__ == "__main__":
    main()
