"""A picture's first, second and third caption, among those that pass the screen."""

from collections.abc import Sequence

from wisecrack.prompting.rows import Row, is_ok
from wisecrack.safety.screening import Choose, Rate, first_passing


def first_of(rows: Sequence[Row]) -> list[int | None]:
    """Chooses among candidates that are in order already."""
    return [0] * len(rows)


def placed(rows: Sequence[Row], choose: Choose, rate: Rate, places: int) -> list[Row]:
    """A row for each `place` that a picture fills, or one failed row if it fills none."""
    results: list[Row] = []
    for place in range(1, places + 1):
        winners = first_passing(rows, choose, rate)
        results += [
            {**row, "place": place} if is_ok(row) else row for row in winners if is_ok(row) or place == 1
        ]
        rows = [
            {
                **row,
                "candidates": [other for other in row["candidates"] if other["caption"] != winner["caption"]],
            }
            for row, winner in zip(rows, winners, strict=True)
            if is_ok(winner)
        ]
    return results


def unplaced_that_pass(rows: Sequence[Row], results: Sequence[Row], rate: Rate) -> list[Row]:
    """The other candidates of the pictures that have a caption."""
    taken = {(row["image_id"], row["caption"]) for row in results if is_ok(row)}
    captioned = {image_id for image_id, _ in taken}
    others = [
        {**row, **candidate}
        for row in rows
        if row["image_id"] in captioned
        for candidate in row["candidates"]
        if (row["image_id"], candidate["caption"]) not in taken
    ]
    return [row for row, rating in zip(others, rate(others), strict=True) if rating and rating.passes]
