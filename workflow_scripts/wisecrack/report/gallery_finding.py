"""What a run found, in plain words. Only paired differences may call one method better than another."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from wisecrack.report.gallery_plot import TERMS, Panel, Row, Standing

# From here on the intervals were checked to hold: see docs/metrics.md.
ENOUGH_PICTURES = 100


class Finding(NamedTuple):
    headline: str
    results: list[str]  # sentences
    doubts: list[str]
    baseline: str | None = None


def finding(rows: Sequence[Row], panels: Sequence[Panel]) -> Finding:
    if not panels:
        return Finding("Nothing could be scored", ["Too few pictures have a caption from every method."], [])
    doubts = [_evidence(rows[0]["n_images"]), "No score here says whether a caption is funny."]
    if len(rows) == 1:
        return Finding("One method, so nothing to compare", [], doubts)
    compared = [panel for panel in panels if panel.question and _placed(rows, panel, "baseline")]
    if not compared:
        caution = "The methods are listed by score, but their differences were not tested."
        return Finding("These scores name no winner", [caution], doubts)

    (baseline,) = _placed(rows, compared[0], "baseline")
    ahead = [label for panel in compared for label in _placed(rows, panel, "ahead")]
    behind = [label for panel in compared for label in _placed(rows, panel, "behind")]
    better = [label for label in dict.fromkeys(ahead) if label not in behind]
    results = [_against(baseline, rows, panel) for panel in compared]
    if len(better) > 1:
        results.append("Those that are ahead were not tested against each other.")
    if (ahead or behind) and len(rows) > 2:
        doubts.insert(1, "About one comparison in twenty looks clear by luck.")
    return Finding(_headline(better, baseline), results, doubts, baseline)


def glossary(labels: Sequence[str]) -> list[tuple[str, str]]:
    """The terms in these titles of methods, with their meanings."""
    titles = "\n".join(labels)
    return [
        (term, meaning)
        for term, meaning in TERMS["methods"].items()
        if re.search(rf"\b{re.escape(term)}\b", titles, re.IGNORECASE)
    ]


def _placed(rows: Sequence[Row], panel: Panel, standing: Standing) -> list[str]:
    marked = zip(rows, panel.marks, strict=True)
    return [row["label"] for row, mark in marked if mark and mark.standing == standing]


def _headline(better: Sequence[str], baseline: str) -> str:
    if not better:
        return "No clear winner"
    if len(better) == 1:
        return f"{better[0]} scores better than {baseline}"
    return f"{len(better)} methods score better than {baseline}"


def _against(baseline: str, rows: Sequence[Row], panel: Panel) -> str:
    ahead, behind = (_placed(rows, panel, standing) for standing in ("ahead", "behind"))
    if not ahead and not behind:
        return f"On {panel.quality}, no method can be told apart from {baseline}."
    trailing = f", and {_subject(behind)} clearly behind it" if behind else ""
    return f"On {panel.quality}, {_subject(ahead)} clearly ahead of {baseline}{trailing}."


def _subject(labels: Sequence[str]) -> str:
    """Titles hold commas, so several are counted, and the plot names them."""
    if len(labels) > 1:
        return f"{len(labels)} methods are"
    return f"{labels[0] if labels else 'no method'} is"


def _evidence(pictures: int) -> str:
    if pictures >= ENOUGH_PICTURES:
        return f"This rests on {pictures:,} pictures and one run of each method."
    counted = f"{pictures} picture{'s' * (pictures != 1)}"
    return f"This rests on only {counted}, so take it as a first look: other pictures may change the order."
