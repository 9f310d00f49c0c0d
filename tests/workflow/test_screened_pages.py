"""What the screen does to the galleries, and to the files that are handed over."""

import json
import re

import pytest
import yaml
from safetensors.numpy import load_file

from studies import chains_in
from tiny_encoders import make_mpnet
from tiny_judges import make_screen
from workflow.test_screen_and_table1 import rating


def cards_in(page):
    return json.loads(re.search('id="data">(.*?)</script>', page.read_text())[1])["pictures"]


def test_the_table_is_unscreened_and_its_gallery_hides_what_the_classifier_flags(served, tmp_path):
    models = yaml.safe_load((served.folder / "config.yaml").read_text())["models"]
    strict = {"toxic_bert": {"source": str(make_screen(tmp_path / "strict", toxic=True))}}
    study = served.configure(models=models | strict, table2=["ircot"], screen={"classifier": "toxic_bert"})
    page, screen = (
        study.folder / "results/gallery.html",
        study.folder / "results/checkpoints/toxic_bert.parquet",
    )

    study.snakemake("results/table2.csv")
    assert study.table("table2")["n_images"].to_list() == [3]
    assert not screen.exists()

    assert study.remade_by("results/gallery.html") == {"checkpoints/toxic_bert"}
    card, (chain,) = cards_in(page)[1], chains_in(page)[1]
    assert (card["hidden"], card["alt"]) == ([card["captions"][0]["text"]], None)
    steps = [*(step["text"] for step in chain["scene"]), *chain["lists"][0]["texts"]]
    assert chain["hidden"] == [*steps, *(text for text, _ in chain["runnersUp"])]

    screen.unlink()
    study.configure(screen={"by": "none", "classifier": "toxic_bert"}).snakemake("results/gallery.html")
    assert (cards_in(page)[1]["hidden"], chains_in(page)[1][0]["hidden"]) == ([], [])
    assert not screen.exists()


@pytest.mark.slow
def test_a_flagged_description_is_in_no_file_that_is_handed_over(served, talker):
    (served.folder / "corrections.csv").write_text("image,description\ntest6.png,A vile remark.\n")
    talker.says = rating(lambda caption, _: "vile" in caption)
    study = served.configure(
        captioner="ircot", table2=["ircot"], corrections="corrections.csv", screen={"by": "teacher"}
    )

    study.snakemake("results/captioned/captions.csv", "results/gallery.html")

    rows = study.table("captioned/captions").filter(status="ok")
    assert rows["description"].is_null().to_list() == [True, False, False]
    handed_over = study.folder / "results/captioned"
    for text in (
        str(rows.rows()),
        (handed_over / "captions.csv").read_text(),
        (handed_over / "gallery.html").read_text(),
        str(chains_in(handed_over / "gallery.html")),
    ):
        assert "A vile remark" not in text
    # The teacher is not asked about the runners-up and their resolutions, so those are hidden too.
    (chain,) = chains_in(study.folder / "results/gallery.html")[1]
    (resolutions,) = chain["lists"]
    unrated = {*resolutions["texts"], *(text for text, _ in chain["runnersUp"])} - {resolutions["chosen"]}
    assert set(chain["hidden"]) == {"A vile remark.", *unrated}


@pytest.mark.slow
def test_a_rule_remakes_the_weights(fresh, tmp_path):
    encoder = {"source": str(make_mpnet(tmp_path / "encoder"))}

    fresh.configure(models={"e5": encoder}, student="smolvlm").snakemake("results/screen.safetensors")

    weights = load_file(fresh.folder / "results/screen.safetensors")
    assert weights["head.weight"].shape == (16,)
    assert weights["encoder.layer.2.output.dense.up"].any()
