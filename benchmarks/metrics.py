"""Time SelfCIDEr, mBLEU and Div-1 against pycocoevalcap called pair by pair, on the same captions."""

import argparse
import math
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median
from timeit import repeat

import numpy as np
from pycocoevalcap.bleu.bleu_scorer import BleuScorer
from pycocoevalcap.cider.cider_scorer import CiderScorer

from wisecrack.evaluation.ngram_counts import NgramCounts
from wisecrack.evaluation.specificity import specificity
from wisecrack.evaluation.tokenizers import tokenize

PAPER_SIZE, LARGE_SIZE = 393, 4000
COLD_START = "import sys; from wisecrack.evaluation.specificity import specificity; specificity(sys.stdin)"


def synthetic_captions(n: int, counts: NgramCounts) -> list[str]:
    """Captions of about ten words, strung together from COCO's phrases in proportion to their counts."""
    random = np.random.default_rng(0)
    phrases = sorted(counts.documents_with)
    frequency = np.array([counts.documents_with[phrase] for phrase in phrases])
    draws = random.choice(phrases, size=(n, 7), p=frequency / frequency.sum())
    return [" ".join(draw[: random.integers(3, 8)]) for draw in draws]


def peer_scores(captions: list[str], counts: NgramCounts) -> tuple[float, float, float]:
    texts = [" ".join(words) for words in tokenize(captions, "simple")]
    frequencies = defaultdict(float, {tuple(ngram.split()): n for ngram, n in counts.documents_with.items()})
    similarity = np.zeros((len(texts), len(texts)))
    bleu = BleuScorer()
    for i, candidate in enumerate(texts):
        bleu += (candidate, texts[:i] + texts[i + 1 :])
        cider = CiderScorer()
        for reference in texts[i:]:
            cider += (candidate, [reference])
        cider.document_frequency = frequencies
        # The scorer takes the size of the corpus from this list, and scores none of the padding.
        cider.crefs += [[]] * (counts.n_documents - len(cider.crefs))
        similarity[i, i:] = similarity[i:, i] = cider.compute_cider()

    roots = np.sqrt(np.linalg.svd(similarity, compute_uv=False))
    words = " ".join(texts).split()
    return (
        math.log(roots.sum() / roots.max(), len(texts)),
        float(np.mean(bleu.compute_score(option="closest")[1][3])),
        len(set(words)) / len(words),
    )


def seconds(work: Callable[[], object], runs: int) -> float:
    return median(repeat(work, number=1, repeat=runs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, help="one caption a line (default: synthetic captions)")
    file = parser.parse_args().file
    counts = NgramCounts.built_in()
    pool = file.read_text(encoding="utf-8").splitlines() if file else synthetic_captions(LARGE_SIZE, counts)
    captions, large = pool[:PAPER_SIZE], pool[:LARGE_SIZE]

    start = time.perf_counter()
    expected = peer_scores(captions, counts)
    peer = time.perf_counter() - start
    scores = specificity(captions)
    np.testing.assert_allclose((scores.self_cider, scores.mbleu, scores.div1), expected, rtol=0, atol=1e-6)

    ours = seconds(lambda: specificity(captions), runs=9)
    lines = "\n".join(captions).encode()
    cold = seconds(
        lambda: subprocess.run([sys.executable, "-c", COLD_START], input=lines, check=True), runs=3
    )
    print(f"{len(captions)} captions, scores equal to 1e-6")
    print(f"  pycocoevalcap             {peer:7.3f} s")
    print(f"  wisecrack                 {ours:7.3f} s   {peer / ours:.0f}x")
    print(f"  wisecrack, new process    {cold:7.3f} s")
    print(f"{len(large)} captions")
    print(f"  wisecrack                 {seconds(lambda: specificity(large), runs=3):7.3f} s")


if __name__ == "__main__":
    main()
