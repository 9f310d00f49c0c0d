import sqlite3
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest
from pydantic import ValidationError

from voting.polls import BEST, Poll, caption, scores
from wisecrack.errors import WisecrackError
from wisecrack.voting.ballots import Answer, Ballot, Vote
from wisecrack.voting.questions import questions_of
from wisecrack.voting.settings import Voting
from wisecrack.voting.stamp import stamp
from wisecrack.voting.tables import reasons_table
from wisecrack.voting.vote_store import VoteStore


def cast(poll, task, rater, picture, answer_to):
    (question,) = (one for one in poll.questions()[task] if one.image_id == f"holiday{picture}.png")
    ballot = question.ballot.shuffled(0, rater)
    store = VoteStore(poll.folder)
    store.create()
    store.add(Vote(rater, ballot, answer_to(ballot.captions)))


def choose(poll, rater, picture, method, reason=""):
    wanted = caption(method, picture)
    cast(poll, "best", rater, picture, lambda shown: Answer(choice=shown.index(wanted) + 1, reason=reason))


def rate(poll, rater, picture, score):
    cast(poll, "criteria", rater, picture, lambda shown: Answer(ratings=[scores(*[score] * 5)] * len(shown)))


def test_with_no_votes_nothing_is_invented(poll):
    with pytest.raises(WisecrackError, match="collect some with `wisecrack vote`"):
        poll.table(3)
    assert poll.criteria() is None
    assert not poll.folder.exists()


def test_a_raters_last_vote_stands(poll):
    for method in ("simple", "ircot", "simple", "ircot_lb"):
        choose(poll, "ann", 0, method)
    table = poll.table(3)
    assert [row["votes"] for row in table.values()] == [0, 0, 1, 0, 0, 0]
    assert table["simple"].items() >= {"n_votes": 1, "votes_se": None, "agreement": None}.items()


def test_methods_with_one_caption_split_its_votes_and_share_its_ratings(poll):
    poll.write("ircot", {0: caption("simple", 0).replace(" ", " \n")})
    poll.write("egrm", {0: caption("blip", 0)})
    choose(poll, "ann", 0, "simple")
    rate(poll, "ann", 0, 4.3)
    assert sorted(len(one.ballot.captions) for one in poll.questions()["best"]) == [5, 6, 6]
    assert [row["share"] for row in poll.table(3).values()] == [0.5, 0.5, 0, 0, 0, 0]
    assert [row["humor"] for row in poll.criteria().values()] == [4.3, 4.3]


def test_a_rerun_cannot_give_a_vote_to_another_caption(poll, caplog):
    choose(poll, "ann", 0, "simple")
    choose(poll, "bob", 0, "ircot")
    choose(poll, "ann", 1, "ircot_lb")
    poll.write("simple", {0: "A new joke"})
    assert [(row["votes"], row["n_uncounted"]) for row in poll.table(3).values()][:3] == [
        (0, 2),
        (0, 2),
        (1, 2),
    ]
    assert "2 vote(s) are kept" in caplog.text
    poll.write("simple", {0: "A new joke", 1: "Another"})
    with pytest.raises(WisecrackError, match="3 are not counted"):
        poll.table(3)
    poll.write("simple")
    assert poll.table(3)["simple"]["n_votes"] == 3


def test_a_vote_follows_its_text_to_another_method(poll):
    choose(poll, "ann", 0, "simple")
    poll.write("simple", {0: caption("ircot", 0)})
    poll.write("ircot", {0: caption("simple", 0)})
    assert poll.table(3)["ircot"]["votes"] == 1


def test_a_rating_outlives_a_change_to_the_caption_beside_it(poll, caplog):
    rate(poll, "ann", 0, 2)
    poll.write("egrm", {0: "A new jibe"})
    rows = poll.criteria().values()
    assert [(row["overall"], row["n_ratings"]) for row in rows] == [(2, 1), (None, 0)]
    assert "1 rating(s) are kept" in caplog.text


def test_a_sample_is_seeded_and_grows_by_addition(tmp_path):
    poll = Poll(tmp_path, 12)

    def sample(size, seed):
        return [question.image_id for question in poll.questions(size, seed)["best"]]

    assert sample(4, 0) == sample(8, 0)[:4] != sample(4, 1)
    for picture in range(12):
        choose(poll, "ann", picture, "simple")
    assert poll.table(3, pictures=4)["simple"].items() >= {"n_images": 4, "n_uncounted": 8}.items()


def test_only_distinct_test_pictures_with_a_real_choice_are_asked(tmp_path):
    poll = Poll(tmp_path, 5)
    poll.images[1, "split"] = "train"
    poll.images[2, "sha256"] = poll.images[0, "sha256"]
    poll.write("simple", {3: None, 4: caption("ircot", 4)})
    captions = {method: pl.read_parquet(poll.file(method)) for method in ("simple", "ircot")}
    assert [one.image_id for one in questions_of("pair", poll.images, captions, None, 0)] == ["holiday0.png"]


def test_reasons_name_the_methods(poll):
    choose(poll, "ann", 0, "simple", "first thought")
    choose(poll, "ann", 0, "ircot", "second thought")
    choose(poll, "bob", 0, "ircot")
    (row,) = reasons_table(poll.folder, poll.questions()).to_dicts()
    assert (row["image_id"], row["chosen"], row["reason"]) == ("holiday0.png", "ircot", "second thought")
    assert ". Elm joke 0 [ircot]" in row["captions"]


def test_the_stamp_changes_with_the_votes_alone(poll):
    stamps = [stamp(poll.folder)]
    for method in ("simple", "ircot"):
        choose(poll, "ann", 0, method)
        stamps.append(stamp(poll.folder))
    poll.table(3)
    VoteStore(poll.folder).create()
    assert len(set(stamps)) == 3
    assert stamp(poll.folder) == stamps[-1]


def test_format_1_opens_and_a_later_one_is_refused(tmp_path):
    store = VoteStore(tmp_path)
    with closing(sqlite3.connect(store.path)) as database:
        database.executescript(Path(__file__).with_name("format_1.sql").read_text(encoding="utf-8"))
        pair = Ballot("pair", "ab12", ("Moo", "猫"))
        assert store.votes("pair") == [Vote("crowd-W1", pair, Answer(choice=2, reason="a cat"))]
        assert store.votes("criteria")[0].scores == {"Lovely": scores(4.3, 5, 0, 1, 2)}
        assert store.exported() == {"q1": pair}
        database.execute("PRAGMA user_version = 2")
    for use in (store.create, store.exported):
        with pytest.raises(WisecrackError, match="upgrade"):
            use()


def test_a_damaged_store_is_named_and_left_alone(tmp_path):
    store = VoteStore(tmp_path)
    store.path.write_text("something else entirely")
    with pytest.raises(WisecrackError, match=r"votes\.sqlite: file is not a database"):
        store.create()
    assert store.path.read_text() == "something else entirely"


@pytest.mark.parametrize(
    "fault",
    [{"folder": "results/v"}, {"best_of": ["a", "a"]}, {"against_reference": "reference"}, {"pictures": 0}],
)
def test_settings_that_make_no_study_are_refused(fault):
    with pytest.raises(ValidationError, match=next(iter(fault))):
        Voting(**{"folder": "votes", "pictures": None, "best_of": BEST, "against_reference": "ircot"} | fault)
