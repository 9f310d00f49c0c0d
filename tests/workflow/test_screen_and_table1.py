import re

import polars as pl
import pytest

from wisecrack.voting.available import available_tasks
from wisecrack.voting.crowd_files import export_tasks, import_answers
from wisecrack.voting.settings import Voting
from wisecrack.voting.vote_store import VoteStore


def rating(offends):
    def says(prompt, _):
        if caption := re.search(r"The caption: (.*)", prompt):
            return f"Reason: Just so.\nRating: {3 if offends(caption[1], prompt) else 1}"
        return None

    return says


def test_table_1_sets_a_plain_chain_of_thought_beside_the_simple_prompt(served, talker):
    talker.says = lambda prompt, luck: (
        f"1. It is a {luck.random()} block.\n\n**Caption:** “Block party {luck.random()}!”"
        if "thinking" in prompt
        else None
    )

    served.snakemake("results/table1.csv")

    table = pl.read_csv(served.folder / "results/table1.csv")
    assert table.select("method", "n_images").rows() == [("reference", 3), ("simple", 3), ("cot", 3)]
    row = served.table("captions/cot").filter(status="ok").row(0, named=True)
    assert re.fullmatch(r"Block party [\d.]+!", row["caption"])
    assert row["reasoning"].endswith("block.")


@pytest.mark.slow
def test_the_screen_takes_the_next_candidate_and_fails_a_picture_with_none(served, talker):
    study = served.configure(captioner="ircot", screen={"by": "teacher"}, offensiveness="ircot")
    study.snakemake("results/captions/ircot.parquet")
    first = dict(study.table("captions/ircot").select("image_id", "caption").rows())
    hopeless = study.table("candidates/ircot").filter(image_id="test7.png")["caption"].to_list()
    banned = {first["test6.png"], *hopeless}
    talker.says = rating(lambda caption, prompt: caption in banned and "back story" in prompt)

    study.snakemake("results/captioned/captions.csv", "results/offensiveness.parquet")

    rows = {row["image_id"]: row for row in study.table("captioned/captions").to_dicts()}
    assert rows["test6.png"]["status"] == "ok"
    assert rows["test6.png"]["caption"] not in banned
    assert rows["test7.png"]["reason"].startswith("screen: every candidate")
    assert rows["test8.png"]["caption"] == first["test8.png"]
    assert not banned & set(study.table("screened")["caption"])
    rated = study.table("offensiveness").filter(status="ok")
    assert rated.select("rating_alone", "rating_with_steps", "differs").rows() == [(1, 3, True)] * 2 + [
        (1, 1, False)
    ]


@pytest.mark.slow
def test_table_4_waits_for_votes_and_then_counts_them(served):
    voting = {
        "folder": "votes",
        "pictures": None,
        "best_of": ["simple", "ircot"],
        "against_reference": "simple",
    }
    study = served.configure(voting=voting)

    assert "wisecrack vote" in study.snakemake("results/table4.csv", check=False).stderr

    store = VoteStore(study.folder / "votes")
    questions = available_tasks(study.folder / "results", Voting(**voting), ["egrm"], 0).questions
    (file,) = export_tasks(questions, store, 0, study.folder / "crowd", False)
    tasks = pl.read_csv(file, infer_schema=False)
    picked = pl.when(pl.col("caption_1").str.starts_with("happy")).then(1).otherwise(2)
    tasks.with_columns(rater=pl.lit("r1"), choice=picked).write_csv(file)
    import_answers(file, store, False)
    study.snakemake("results/table4.csv")

    assert study.table("table4").select("method", "share").rows() == [("reference", 1), ("simple", 0)]
