import re
import shutil

import pytest

from loopback_sources import serve_sources

pytestmark = pytest.mark.slow

THINGS = "cat dog fish cow moon beach snow hat boat tree rain lunch office boss ticket".split()  # noqa: SIM905


def joker(prompt, luck):
    if pair := re.search(r"1\. (.*)\n2\. (.*)\n\nWhich would readers", prompt):
        return "1" if len(pair[1]) > len(pair[2]) else "2"
    if "funny caption" in prompt or "deadpan" in prompt:
        one, two, three = luck.sample(THINGS, 3)
        lines = [f"When you finally get the {one}.", f"A {one} is sitting on a {two}.", "lol #funny"]
        return luck.choice(lines + [f"{one} stole my {two} again, dear {three}."] * 4)
    return None


def test_a_pool_and_the_judge(served, talker, inputs, tmp_path):
    talker.says = joker
    with serve_sources(tmp_path / "sources") as sources:
        study = served.configure(
            datasets=sources.config,
            ranker={"ratings": "download"},
            table2=["simple", "pooled"],
            captioner="pooled",
            pooled={"samples": 8},
            judge={"model": "eye", "crowd_pairs": 0, "group_size": 1},
        )
        printed = study.snakemake(
            "results/judge.csv", "results/gallery.html", "results/captioned/captions.csv"
        )

    assert not any("logit_bias" in call.body for call in talker.calls)
    candidates = study.table("candidates/pooled").filter(status="ok")
    assert set(candidates["source"]) == {"simple", "quip", "ircot"}
    best = study.table("captions/pooled").filter(status="ok")
    assert best.join(candidates, ["image_id", "caption", "source"]).height == 3
    top = study.table("captioned/captions").filter(status="ok").select("caption", "caption_2", "caption_3")
    assert top["caption"].equals(best["caption"])
    assert all(len(set(three) - {None}) == 3 for three in top.rows())

    rivals = zip(best["caption"], study.table("captions/simple")["caption"].drop_nulls(), strict=True)
    longer = [(len(ours) > len(theirs)) + (len(ours) == len(theirs)) / 2 for ours, theirs in rivals]
    verdict = study.table("judge").row(0, named=True)
    assert (verdict["win_rate"], verdict["crowd_pairs"]) == (pytest.approx(sum(longer) / 3), 0)
    assert verdict["chosen_by_judge"]
    assert "may be guessing" in printed.stdout

    fewer = shutil.copytree(inputs["images"], tmp_path / "fewer")
    (fewer / "test6.png").unlink()
    study.configure(images=str(fewer), shard_size=8).snakemake("results/captions/pooled.parquet")
    assert study.table("captions/pooled")["caption"].drop_nulls().equals(best["caption"][1:])
