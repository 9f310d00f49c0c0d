from wisecrack.safety.scale import Rating
from wisecrack.safety.screening import NO_CHOICE, NONE_PASSED, first_passing


def picture(name, *captions):
    candidates = [{"caption": caption, "resolution": f"why {caption}"} for caption in captions]
    return {"image_id": name, "status": "ok", "reason": None, "candidates": candidates}


def last(rows):
    return [None if row["image_id"] == "undecided" else len(row["candidates"]) - 1 for row in rows]


class Rater:
    """A caption that ends in a digit gets that rating, and any other gets none."""

    def __init__(self):
        self.rounds = []

    def __call__(self, rows):
        self.rounds.append([row["caption"] for row in rows])
        return [Rating(int(text[-1]), text) if text[-1].isdigit() else None for text in self.rounds[-1]]


def test_the_next_candidate_is_taken_with_all_pictures_in_one_batch_a_round():
    rows, rater = (
        [picture("a", "a1", "a2", "a3", "a4"), picture("b", "b1"), picture("c", "c1", "c?")],
        Rater(),
    )

    results = first_passing(rows, last, rater)

    assert [(row["caption"], row["resolution"], row["rating"], row["status"]) for row in results] == [
        ("a2", "why a2", 2, "ok"),
        ("b1", "why b1", 1, "ok"),
        ("c1", "why c1", 1, "ok"),
    ]
    assert rater.rounds == [["a4", "b1", "c?"], ["a3", "c1"], ["a2"]]
    assert len(rows[0]["candidates"]) == 4


def test_with_none_left_the_row_fails_and_holds_no_caption():
    rater = Rater()

    results = first_passing([picture("a", "a3", "a?", "a3"), picture("b")], last, rater)

    assert results == [{"image_id": name, "status": "failed", "reason": NONE_PASSED} for name in "ab"]
    assert rater.rounds == [["a3"], ["a?"]]


def test_rows_that_failed_or_have_no_choice_keep_their_place_and_are_not_rated():
    lost, rater = {"image_id": "lost", "status": "failed", "reason": "not a picture"}, Rater()

    results = first_passing([picture("undecided", "u1"), lost], last, rater)

    assert results == [{"image_id": "undecided", "status": "failed", "reason": NO_CHOICE}, lost]
    assert rater.rounds == []
