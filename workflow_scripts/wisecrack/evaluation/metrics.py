"""What each metric is called, which way is better, and how it is shown. It imports no library."""

from typing import Literal, NamedTuple


class Metric(NamedTuple):
    name: str  # of its column
    title: str
    better: Literal["higher", "lower"] | None
    meaning: str  # of a better value
    decimals: int

    @property
    def heading(self) -> str:
        return self.title + {"higher": " ↑", "lower": " ↓", None: ""}[self.better]

    @property
    def hint(self) -> str:
        return f"{self.better} {self.meaning}" if self.better else self.meaning

    def format(self, value: float) -> str:
        return f"{value:.{self.decimals}f}"


def _by_name(*metrics: Metric) -> dict[str, Metric]:
    return {metric.name: metric for metric in metrics}


# Those that need only the captions.
TEXT_METRICS = _by_name(
    Metric("self_cider", "SelfCIDEr", "higher", "is more varied", 3),
    Metric("mbleu", "mBLEU", "lower", "is more varied", 3),
    Metric("div1", "Div-1", "higher", "is more varied", 3),
)
METRICS = TEXT_METRICS | _by_name(Metric("grounding", "Grounding", "higher", "fits its picture", 3))
LENGTH = Metric("mean_words", "Words", None, "mean length", 1)
