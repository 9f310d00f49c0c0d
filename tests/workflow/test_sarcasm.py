import math
import re
import subprocess
import sys

import polars as pl
import pytest
import yaml

from loopback_sources import serve_sources
from studies import chains_in
from tiny_lexicons import make_lexicons

pytestmark = pytest.mark.slow

METHODS = ["sc_mts", "blip", "sc_r3", "egrm", "egrm_wo_cs", "egrm_wo_tag", "egrm_wo_s", "egrm_wo_gi"]


def sarcastic(prompt, luck):
    if "in a bad mood" in prompt:
        return f"A bad {luck.choice(['bus', 'cat', 'dog'])} is on an ugly street"
    if "minor mishap" in prompt:
        return "A crash."
    if asked := re.search(r"these words once: (.*)\.", prompt):
        ending = luck.choice(["party", "holiday", "joke", "dream", "ticket", "lunch"])
        stutter = luck.random() < 0.3
        return (
            "crash crash crash crash crash."
            if stutter
            else f"The {asked[1].replace(',', ' and')} is a {ending}."
        )
    return None


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    import tiny_bart
    import tiny_blip
    import tiny_judges

    folder = tmp_path_factory.mktemp("sarcasm")
    makers = {name: getattr(tiny_judges, f"make_{name}") for name in ("detr", "yolo", "clip", "nli", "bert")}
    makers |= {"bart": tiny_bart.make_bart, "cbart": tiny_bart.make_cbart, "blip": tiny_blip.make_blip}
    makers["sst2"] = lambda path: tiny_judges.make_classifier(path, ["NEGATIVE", "POSITIVE"])
    sources = {name: {"source": str(make(folder / f"tiny-{name}"))} for name, make in makers.items()}
    return sources, str(make_lexicons(folder / "lexicons"))


@pytest.fixture
def study(served, talker, parts):
    sources, lexicons = parts
    talker.says = sarcastic
    models = yaml.safe_load((served.folder / "config.yaml").read_text())["models"] | sources
    models |= {"bart_base": sources["bart"], "bart_mnli": sources["nli"]}
    own = {
        "lexicons": lexicons,
        "consequence": "teacher",
        "rewriter": "teacher",
        "candidates": 6,
        "named_tags_only": False,
    }
    served.sarcasm, served.models = own | {"writers": ["teacher"]}, models
    return served.configure(models=models, sarcasm=served.sarcasm)


def test_the_eight_rows_and_their_gallery(study):
    printed = study.configure(adapters={"sarcasm_ce": {"training": {"epochs": 0.2}}}).snakemake(
        "results/sarcasm/gallery.html"
    )

    table = pl.read_csv(study.folder / "results/sarcasm/table1.csv")
    assert table.select("method", "n_images", "n_failed").rows() == [(name, 3, 1) for name in METHODS]
    assert table["paper_label"][:2].to_list() == ["SC-MTS (approximation)", "BLIP (stand-in)"]
    assert "siglip_score" in table.columns
    assert not {"clip_score", "sarcasticness", "overall"} & set(table.columns)
    assert "egrm_wo_gi" in printed.stdout

    chosen = study.table("sarcasm/captions/egrm").filter(status="ok")
    for caption in chosen["caption"]:
        assert re.fullmatch(r"A good \w+ is on a beautiful street\. The boat and crash is a \w+\.", caption)
    assert table.filter(method="egrm")["total_length"].item() == 15
    assert set(study.table("sarcasm/drafts/both/talker")["flaw"]) == {None, "repetition"}

    candidates = study.table("sarcasm/candidates/both").filter(status="ok")
    for method, factors in {
        "egrm": ["relation", "sarcasticness", "grammaticality"],
        "egrm_wo_s": ["relation", "grammaticality"],
        "egrm_wo_gi": ["sarcasticness"],
    }.items():
        for row in study.table(f"sarcasm/captions/{method}").filter(status="ok").to_dicts():
            rivals = candidates.filter(image_id=row["image_id"]).select(factors).rows()
            assert math.prod(row[name] for name in factors) == max(map(math.prod, rivals))
    assert not any(
        "crash" in text for text in study.table("sarcasm/captions/egrm_wo_cs")["caption"].drop_nulls()
    )
    assert not any(
        "boat" in text for text in study.table("sarcasm/captions/egrm_wo_tag")["caption"].drop_nulls()
    )
    assert study.table("sarcasm/captions/sc_r3")["caption"].drop_nulls().str.ends_with("a crash.").all()
    shown = chains_in(study.folder / "results/sarcasm/gallery.html")[-1][METHODS.index("egrm")]
    assert [step["name"] for step in shown["scene"] + shown["lists"]] == [
        "sentiment",
        "consequence",
        "keywords",
    ]


def test_a_chain_is_a_row_beside_the_papers(study):
    study.configure(sarcasm=study.sarcasm | {"table1": ["egrm", "sarcastic"]})
    study.snakemake("results/sarcasm/gallery.html")

    table = pl.read_csv(study.folder / "results/sarcasm/table1.csv")
    assert table.select("method", "n_images").rows() == [("egrm", 3), ("sarcastic", 3)]
    assert "talker" in table["model"][1]
    assert study.table("sarcasm/captions/sarcastic")["caption"].equals(
        study.table("captions/sarcastic")["caption"]
    )


def test_the_command_takes_the_users_own_sentiments(study, inputs, talker):
    (study.folder / "moods.csv").write_text("image;caption\ntest6.png;a bad rainy day .\n")
    study.configure(sarcasm=study.sarcasm | {"sentiments": "moods.csv"}, cache="cache")
    command = [
        sys.executable,
        "-m",
        "wisecrack",
        "caption",
        f"{inputs['images']}/test6.png",
        "--style",
        "sarcasm",
    ]

    done = subprocess.run(
        [*command, "--config", "config.yaml"], cwd=study.folder, capture_output=True, text=True
    )

    assert done.stdout.startswith("test6.png: A good rainy day. The boat and crash is a "), done.stderr
    row = pl.read_csv(study.folder / "wisecrack-captions/captions.csv").row(0, named=True)
    assert (row["sentiment"], row["consequence"], row["keywords"]) == (
        "a bad rainy day .",
        "crash",
        "boat, crash",
    )
    assert not any(call.picture for call in talker.calls)


def test_the_paper_preset_with_yolo_comet_cbart_clip_and_blip(study, tmp_path):
    """Random weights write no sentence that passes the sieve, so the teacher writes too."""
    corpus = tmp_path / "corpus.txt"
    corpus.write_text(
        "".join(f"the cat sat on the boat and the dog fell in the snow {n} .\n" for n in range(40))
    )
    models = study.models | {"comet": study.models["bart"], "roberta_mnli": study.models["nli"]}
    models["cbart_base_yelp"] = models["cbart"]
    trained = {"mine": {"base": "bart", "corpus": str(corpus), "epochs": 0.05, "batch_size": 8}}
    sarcasm = {"lexicons": study.sarcasm["lexicons"], "writers": ["cbart_base_yelp", "mine", "teacher"]}
    with serve_sources(tmp_path / "sources") as sources:
        study.configure(
            preset="paper",
            images=None,
            captions=None,
            datasets=sources.config,
            models=models,
            adapters={"sarcasm_ce": {"training": {"epochs": 1}}},
            sarcasm=sarcasm | {"cbart": trained, "table1": ["blip", "egrm"], "candidates": 6},
        )

        study.snakemake("results/sarcasm/table1.csv", "results/sarcasm/drafts/both/mine.parquet")

    table = pl.read_csv(study.folder / "results/sarcasm/table1.csv")
    assert table["paper_label"].to_list() == ["BLIP", "EGRM"]
    assert table["clip_score"].is_between(0, 100).all(ignore_nulls=False)
    assert "tiny-blip + full tuning sarcasm_ce" in table["model"][0]
    assert all(name in table["model"][1] for name in (".pt", "tiny-bart", "tiny-cbart", "mine", "tiny-clip"))
    drafts = study.table("sarcasm/drafts/both/mine").filter(status="ok")
    assert drafts.height
    for keywords, sentence in drafts.select("keywords", "second_sentence").rows():
        assert all(keyword in sentence.lower() for keyword in keywords)
