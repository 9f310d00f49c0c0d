"""The probability of each of a text classifier's labels. Each text is read once and then cached."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from wisecrack.data.memo import remembered
from wisecrack.data.store import Store
from wisecrack.errors import WisecrackError
from wisecrack.models.batches import batches
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.interface import Precision
from wisecrack.models.versions import versioned

Text = str | tuple[str, str]

# So many texts are sorted by length at a time. An interruption loses no more than these.
WINDOW = 256


class Classifier:
    """Labels are in lower case. torch is imported only if something is not in the cache."""

    def __init__(self, checkpoint: Checkpoint, cache: Path, precision: Precision = "auto") -> None:
        self._checkpoint = checkpoint
        self._precision = precision
        self._store = Store(cache, "labels")

    def probabilities(self, texts: Sequence[Text]) -> list[dict[str, float]]:
        """They sum to 1, unless the model lets a text have several labels. A long text loses its tail."""
        identity = [versioned(self._checkpoint.revision, "judging"), self._precision]
        return remembered(self._store, texts, lambda text: [*identity, text], self._classify, unit="text")

    def probability_of(self, label: str, texts: Sequence[Text]) -> list[float]:
        # One text is enough to learn that this is the wrong model.
        if texts and label not in (labels := self.probabilities(texts[:1])[0]):
            raise WisecrackError(f'{self._checkpoint.name} has no label "{label}", only {", ".join(labels)}')
        return [labels[label] for labels in self.probabilities(texts)]

    def _classify(self, texts: list[Text]) -> Iterator[dict[str, float]]:
        for start in range(0, len(texts), WINDOW):
            yield from self._checkpoint.verified(self._by_length(texts[start : start + WINDOW]))

    def _by_length(self, texts: list[Text]) -> list[dict[str, float]]:
        from wisecrack.models.judges import batch_tokens

        model, tokenizer = self._loaded
        encoded = tokenizer(texts, truncation=True)
        lengths, most = [len(tokens) for tokens in encoded["input_ids"]], batch_tokens(model)
        # BART cannot take single texts and pairs in one batch.
        is_pair = [not isinstance(text, str) for text in texts]

        def fits(rows: list[int]) -> bool:
            return is_pair[rows[0]] == is_pair[rows[-1]] and len(rows) * lengths[rows[-1]] <= most

        results: dict[int, dict[str, float]] = {}
        for rows in batches(sorted(range(len(texts)), key=lambda row: (is_pair[row], lengths[row])), fits):
            batch = {name: [values[row] for row in rows] for name, values in encoded.items()}
            results.update(
                zip(rows, _labelled(model, tokenizer.pad(batch, return_tensors="pt")), strict=True)
            )
        return [results[row] for row in range(len(texts))]

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        from wisecrack.models.judges import load_judge, load_tokenizer

        model = load_judge(
            self._checkpoint, "AutoModelForSequenceClassification", "a text classifier", self._precision
        )
        return model, load_tokenizer(self._checkpoint, model.config)


def _labelled(model: Any, inputs: Any) -> list[dict[str, float]]:
    config = model.config
    logits = model(**inputs.to(model.device)).logits.float()
    is_independent = config.problem_type == "multi_label_classification" or config.num_labels == 1
    rows = logits.sigmoid() if is_independent else logits.softmax(dim=-1)
    labels = [config.id2label[index].lower() for index in range(config.num_labels)]
    return [dict(zip(labels, row, strict=True)) for row in rows.tolist()]
