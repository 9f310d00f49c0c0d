"""A table of results as a LaTeX `tabular`, with each value's interval beneath it."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import polars as pl
from scipy.special import stdtrit

from wisecrack.data.atomic import replacing
from wisecrack.data.job import Job
from wisecrack.evaluation.intervals import CONFIDENCE
from wisecrack.evaluation.metrics import LENGTH, METRICS, Metric
from wisecrack.ranking.crowd.bands import BANDS
from wisecrack.voting.tasks import CRITERIA, TOP_SCORE

WIN_RATE = Metric("win_rate", "Win rate", "higher", "is funnier", 3)
COLUMNS = [
    *METRICS.values(),
    WIN_RATE,
    Metric("clip_score", "CLIP score", "higher", "fits its picture", 1),
    Metric("siglip_score", "SigLIP score", "higher", "fits its picture", 1),
    LENGTH,
    LENGTH._replace(name="total_length"),
    Metric("votes", "Votes", "higher", "is funnier", 2),
    Metric("share", "Share", "higher", "is funnier", 3),
    *(Metric(name, wording.title, "higher", "is rated better", 2) for name, wording in CRITERIA.items()),
]
DAGGER = r"$^\dagger$"
_ARROWS = {"higher": r" $\uparrow$", "lower": r" $\downarrow$", None: ""}
_HIGHEST = {"share": 1, **dict.fromkeys(CRITERIA, TOP_SCORE)}
_ESCAPES = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    # At the start of a row, the line break before it would take these for its own arguments.
    "[": "{[}",
    "*": "{*}",
}


def table(job: Job) -> None:
    _write(job, tabular(job.read("table")))


def win_rates(job: Job) -> None:
    _write(job, tabular_of_win_rates(job.read("table")))


def tabular(scores: pl.DataFrame) -> str:
    notes = [escaped(_counts(scores))]
    if "judge" in scores.columns and not (judged := scores.drop_nulls("judge")).is_empty():
        rival = judged["win_rate_against"][0]
        rival = f"people's {BANDS[rival].lower()}" if rival in BANDS else rival
        notes += [escaped(f"Win rates are against {rival}."), *_judge_notes(judged)]
    return _tabular(scores, [column for column in COLUMNS if column.name in scores.columns], notes)


def tabular_of_win_rates(verdicts: pl.DataFrame) -> str:
    """Of funniness.csv: a row for each method, and a column for each rival."""
    rows = verdicts.group_by("method", "paper_label", "chosen_by_judge", maintain_order=True).agg(
        pl.col("group_size").first()
    )
    columns = [Metric("group_size", "Group size", None, "", 1)]
    for (rival,), own in verdicts.group_by("against", maintain_order=True):
        rates = own.select("method", pl.col("^win_rate.*$").name.prefix(f"{rival}/"))
        rows = rows.join(rates, "method", "left", maintain_order="left")
        columns.append(WIN_RATE._replace(name=f"{rival}/win_rate", title=escaped(BANDS.get(rival, rival))))
    notes = ["The share of pictures won against each column's captions.", escaped(_counts(verdicts))]
    return _tabular(rows, columns, [*notes, *_judge_notes(verdicts)])


def _write(job: Job, text: str) -> None:
    with replacing(job.outputs["tex"]) as draft:
        draft.write_text(text, encoding="utf-8")


def _tabular(scores: pl.DataFrame, columns: Sequence[Metric], notes: Sequence[str]) -> str:
    lines = [
        r"% Written by wisecrack. It needs \usepackage{booktabs}.",
        rf"\begin{{tabular}}{{l{'c' * len(columns)}}}",
        r"\toprule",
        _line("Method", *(column.title + _ARROWS[column.better] for column in columns)),
        r"\midrule",
    ]
    for row in scores.iter_rows(named=True):
        name, bracket, remark = (row["paper_label"] or row["method"]).partition(" (")
        values = ("--" if row[each.name] is None else each.format(row[each.name]) for each in columns)
        beneath = [escaped(bracket + remark), *(_interval(row, column) for column in columns)]
        lines.append(_line(escaped(name) + DAGGER * bool(row.get("chosen_by_judge")), *values) + "[-2pt]")
        lines.append(_line(*(cell and rf"{{\scriptsize {cell}}}" for cell in beneath)))
    lines.append(r"\bottomrule")
    lines += [_line(rf"\multicolumn{{{len(columns) + 1}}}{{l}}{{\scriptsize {note}}}") for note in notes]
    return "\n".join([*lines, r"\end{tabular}", ""])


def escaped(text: str) -> str:
    """Text that LaTeX prints as it is."""
    words = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text).strip()
    return re.sub(r"([-',])(?=\1)", r"\1{}", "".join(_ESCAPES.get(each, each) for each in words))


def _line(*cells: str) -> str:
    return " & ".join(cells) + r" \\"


def _interval(row: Mapping[str, Any], column: Metric) -> str:
    name = column.name
    low, high = row.get(f"{name}_low"), row.get(f"{name}_high")
    if (error := row.get(f"{name}_se")) is not None:  # votes come with a standard error over pictures
        margin = error * stdtrit(row.get("n_rated_images", row["n_images"]) - 1, (1 + CONFIDENCE) / 2)
        low, high = max(0, row[name] - margin), min(_HIGHEST.get(name, math.inf), row[name] + margin)
    return "" if low is None or high is None else f"[{column.format(low)}, {column.format(high)}]"


def _counts(scores: pl.DataFrame) -> str:
    counts = {"n_images": "picture", "n_rated_images": "rated picture", "n_raters": "rater"}
    parts = []
    for column, noun in counts.items():
        if column in scores.columns and (values := scores[column].drop_nulls().to_list()):
            span = " to ".join(map(str, sorted({min(values), max(values)})))
            parts.append(f"{span} {noun}{'s' * (max(values) != 1)}")
    return f"{', '.join(parts)}. Brackets hold {CONFIDENCE:.0%} intervals."


def _judge_notes(judged: pl.DataFrame) -> Iterator[str]:
    """A win rate never goes without what is known of its judge."""
    judge, accuracy = judged.select("judge", "judge_accuracy").row(0)
    merit = "was not tested" if accuracy is None else f"agrees with the crowd on {accuracy:.0%} of pairs"
    yield escaped(f"The judge, {judge}, {merit}.")
    if judged["win_rate"].has_nulls():
        yield "-- The judge gives no verdict."
    if judged["chosen_by_judge"].any():
        yield f"{DAGGER} The judge also chose these captions."
