"""The ranker's own weights: three linear heads, and the file that holds them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save
from scipy.sparse import csr_array
from scipy.special import log_expit

from wisecrack.data.atomic import replacing
from wisecrack.errors import WisecrackError, cause_of
from wisecrack.ranking.crowd.encoder import Encoder

FORMAT = "wisecrack ranker 1"
# Signatures of one encoder differ by rounding, which is below a hundredth of their length in bfloat16.
_MOST_DRIFT = 0.05


@dataclass(frozen=True)
class Heads:
    style: np.ndarray  # how the encoder's features move a caption up the crowd's ranking
    wording: np.ndarray  # the same for its phrases
    sense: np.ndarray  # the log-odds that it is a caption and not junk; the intercept comes last

    def score(self, features: np.ndarray, phrases: csr_array) -> np.ndarray:
        features = features.astype(np.float32)
        not_junk = log_expit(features @ self.sense[:-1] + self.sense[-1])
        return np.asarray(features @ self.style + phrases @ self.wording + not_junk)


@dataclass(frozen=True)
class RankerWeights:
    heads: Heads
    scale: np.ndarray  # the middle and the spread of held-out captions' scores
    encoder: str
    signature: np.ndarray

    def score(self, features: np.ndarray, phrases: csr_array) -> np.ndarray:
        middle, spread = self.scale
        return np.asarray((self.heads.score(features, phrases) - middle) / spread)

    def belong_to(self, encoder: Encoder) -> bool:
        own, other = self.signature, encoder.signature()
        return own.shape == other.shape and bool(
            np.linalg.norm(own - other) <= _MOST_DRIFT * np.linalg.norm(own)
        )

    def save(self, path: Path) -> None:
        arrays = vars(self.heads) | {"scale": self.scale, "signature": self.signature}
        tensors = {name: array.astype(np.float32) for name, array in arrays.items()}
        with replacing(path) as draft:
            # One entry, since several are written in a random order and the file's digest would change.
            draft.write_bytes(save(tensors, {FORMAT: self.encoder}))

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with safe_open(path, "numpy") as file:
                if (encoder := (file.metadata() or {}).get(FORMAT)) is None:
                    raise WisecrackError(f"{path} is not a ranker of this version of wisecrack")
                heads = Heads(*map(file.get_tensor, ("style", "wording", "sense")))
                return cls(heads, file.get_tensor("scale"), encoder, file.get_tensor("signature"))
        except (OSError, SafetensorError) as error:
            raise WisecrackError(f"cannot read the ranker {path}: {cause_of(error)}") from error
