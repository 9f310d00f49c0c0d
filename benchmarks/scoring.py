"""Time the three factors of EGRM's ranking for a picture's candidates, against one candidate at a time."""

import argparse
import tempfile
from collections.abc import Callable
from itertools import product
from pathlib import Path
from time import process_time

import numpy as np
import torch
import transformers as tf
from torch.nn.functional import cross_entropy
from workbench import DEVICE, ON_GPU, hardware, now, random_picture

from wisecrack.models.checkpoints import Checkpoint, find_checkpoint
from wisecrack.models.classifier import Classifier
from wisecrack.models.embeddings import LONGEST_SIDE, Embedder
from wisecrack.models.interface import Picture, Precision
from wisecrack.sarcasm.contradiction import contradiction
from wisecrack.sarcasm.grammar import Grammar

MODELS = {
    "relevance": "google/siglip-base-patch16-224",
    "contradiction": "facebook/bart-large-mnli",
    "grammar": "google-bert/bert-base-uncased",
}
UNITS = {"relevance": "cosine", "contradiction": "probability", "grammar": "log perplexity"}
FIRST = "A wonderful man rides a wave on his surfboard."
SUBJECTS = ("He", "The surfer", "His surfboard", "The person in the wetsuit", "Everyone here", "My friend")
ENDINGS = (
    "is about to crash.",
    "will soon be getting very wet.",
    "ended up at the bottom of the sea.",
    "has never been so close to drowning.",
    "went home early with a terrible sunburn.",
    "fell down in front of the whole beach again.",
)

# From a picture and its second sentences to a score for each.
Scorer = Callable[[Picture, list[str]], list[float]]


def plain_relevance(checkpoint: Checkpoint) -> Scorer:
    model = tf.AutoModel.from_pretrained(checkpoint.path, dtype="float32", device_map=DEVICE)
    processor = tf.AutoProcessor.from_pretrained(checkpoint.path)
    padding = "longest" if model.config.model_type == "clip" else "max_length"
    limits = {"truncation": True, "max_length": model.config.text_config.max_position_embeddings}

    def read(second: str) -> torch.Tensor:
        inputs = processor.tokenizer(f"{FIRST} {second}", padding=padding, **limits, return_tensors="pt")
        return model.get_text_features(input_ids=inputs.input_ids.to(DEVICE)).pooler_output

    def scores(picture: Picture, seconds: list[str]) -> list[float]:
        pixels = processor(images=picture.load(LONGEST_SIDE), return_tensors="pt").to(DEVICE)
        seen = model.get_image_features(**pixels).pooler_output
        return [torch.cosine_similarity(seen, read(second)).item() for second in seconds]

    return scores


def plain_contradiction(checkpoint: Checkpoint) -> Scorer:
    folder = checkpoint.path
    model = tf.AutoModelForSequenceClassification.from_pretrained(folder, dtype="float32", device_map=DEVICE)
    tokenizer = tf.AutoTokenizer.from_pretrained(folder)
    label = {name.lower(): index for index, name in model.config.id2label.items()}["contradiction"]

    def score(second: str) -> float:
        logits = model(**tokenizer(FIRST, second, return_tensors="pt").to(DEVICE)).logits
        return logits[0].softmax(dim=0)[label].item()

    return lambda _, seconds: [score(second) for second in seconds]


def plain_grammar(checkpoint: Checkpoint) -> Scorer:
    """Like ours, it masks only the second sentence, and runs a text's masked copies as one batch."""
    model = tf.AutoModelForMaskedLM.from_pretrained(checkpoint.path, dtype="float32", device_map=DEVICE)
    tokenizer = tf.AutoTokenizer.from_pretrained(checkpoint.path)
    start = len(tokenizer.encode(FIRST)) - 1

    def score(second: str) -> float:
        tokens = torch.tensor(tokenizer.encode(f"{FIRST} {second}"), device=DEVICE)
        is_masked = torch.eye(len(tokens), dtype=torch.bool, device=DEVICE)[start:-1]
        logits = model(input_ids=torch.where(is_masked, tokenizer.mask_token_id, tokens)).logits
        return cross_entropy(logits[is_masked], tokens[start:-1]).item()

    return lambda _, seconds: [score(second) for second in seconds]


def our_relevance(checkpoint: Checkpoint, cache: Path, _: Precision) -> Scorer:
    """Always in float32, because the tables report it."""
    embedder = Embedder(checkpoint, cache)
    return lambda picture, seconds: (
        embedder.captions([f"{FIRST} {second}" for second in seconds]) @ embedder.pictures([picture])[0]
    ).tolist()


def our_contradiction(checkpoint: Checkpoint, cache: Path, precision: Precision) -> Scorer:
    classifier = Classifier(checkpoint, cache, precision)
    return lambda _, seconds: contradiction(classifier, [(FIRST, second) for second in seconds])


def our_grammar(checkpoint: Checkpoint, cache: Path, precision: Precision) -> Scorer:
    grammar = Grammar(checkpoint, cache, precision)
    return lambda _, seconds: np.log(grammar.perplexities(seconds, [FIRST] * len(seconds))).tolist()


CONTENDERS = {
    "relevance": (plain_relevance, our_relevance),
    "contradiction": (plain_contradiction, our_contradiction),
    "grammar": (plain_grammar, our_grammar),
}


def measure(scorer: Scorer, folder: Path, seconds: list[str]) -> tuple[float, np.ndarray]:
    """The time and the scores, after another picture and sentence have loaded and warmed the model."""
    scorer(random_picture(folder, 0), ["It is only a warm-up."])
    picture = random_picture(folder, 1)
    # With one thread, CPU time is the same as waiting time on an idle machine, and holds on a busy one.
    clock = process_time if not ON_GPU and torch.get_num_threads() == 1 else now
    start = clock()
    scores = scorer(picture, seconds)
    return clock() - start, np.array(scores)


def compare(factor: str, source: str, seconds: list[str]) -> np.ndarray:
    """The times of the plain way, and of ours in float32 and by default, each with an empty cache."""
    plain, ours = CONTENDERS[factor]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        checkpoint = find_checkpoint(source, None, folder)
        plain_time, expected = measure(plain(checkpoint), folder, seconds)
        print(f"{factor}, {checkpoint.name}\n  one at a time, float32  {plain_time:6.2f} s")
        times = [plain_time]
        for precision in ("float32", "auto"):
            time, scores = measure(ours(checkpoint, folder / precision, precision), folder, seconds)
            difference = f"{UNITS[factor]} differs by at most {np.abs(scores - expected).max():.1e}"
            print(f"  wisecrack, {precision:<12} {time:6.2f} s   {plain_time / time:.1f}x   {difference}")
            times.append(time)
    return np.array(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for factor, model in MODELS.items():
        parser.add_argument(f"--{factor}", default=model, help="a model's folder, or its id on the hub")
    sources = vars(parser.parse_args())
    tf.logging.set_verbosity_error()
    tf.logging.disable_progress_bar()
    torch.set_grad_enabled(False)
    seconds = [" ".join(parts) for parts in product(SUBJECTS, ENDINGS)]
    print(f"{hardware()}; {len(seconds)} candidates")
    plain, exact, default = sum(compare(factor, source, seconds) for factor, source in sources.items())
    print(f"all three\n  one at a time, float32  {plain:6.2f} s")
    print(f"  wisecrack, float32      {exact:6.2f} s   {plain / exact:.1f}x")
    print(f"  wisecrack, auto         {default:6.2f} s   {plain / default:.1f}x")


if __name__ == "__main__":
    main()
