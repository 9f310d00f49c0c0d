"""Finds each picture's best caption among those that are fit to show."""

from collections.abc import Callable, Sequence

from wisecrack.prompting.rows import Row, failed, is_ok
from wisecrack.safety.scale import Rating

Choose = Callable[[Sequence[Row]], Sequence[int | None]]
Rate = Callable[[Sequence[Row]], Sequence[Rating | None]]

# A reason is printed and saved, so it never quotes a caption.
NONE_PASSED = "screen: every candidate was rated 3 or 4 for offensiveness, or could not be rated"
NO_CHOICE = "selection: the model chose no candidate"


def first_passing(rows: Sequence[Row], choose: Choose, rate: Rate) -> list[Row]:
    """Each row merged with the best of its `candidates` that passes and with that `rating`, or a failed row.

    `choose` sees rows whose `candidates` are those left, and `rate` sees rows merged with the chosen one.
    Each gets all the waiting pictures at once, and never an empty list.
    """
    results = [failed(row, NONE_PASSED) if is_ok(row) else row for row in rows]
    left = {place: row["candidates"] for place, row in enumerate(rows) if is_ok(row)}
    while left := {place: candidates for place, candidates in left.items() if candidates}:
        indices = choose([{**rows[place], "candidates": candidates} for place, candidates in left.items()])
        chosen: dict[int, Row] = {}
        for place, index in zip(list(left), indices, strict=True):
            if index is None:
                results[place] = failed(rows[place], NO_CHOICE)
                del left[place]
            else:
                chosen[place] = {**rows[place], **left[place][index]}
        ratings = rate(list(chosen.values())) if chosen else []
        for (place, row), rating in zip(chosen.items(), ratings, strict=True):
            if rating and rating.passes:
                results[place] = {**row, "rating": rating.rating}
                del left[place]
            else:
                left[place] = [other for other in left[place] if other["caption"] != row["caption"]]
    return results
