import polars as pl
import pytest
from PIL import Image

from wisecrack.data.artifacts import read_provenance

pytestmark = pytest.mark.slow


def test_two_seeds_are_summarised_drawn_and_their_winners_used(served, talker, tiny):
    searches = {
        "beta": {"beta": [0, 100]},
        "again": {"method": "ircot_lb", "beta": 100},
        "position_width": {"position_width": [2, 6]},
    }
    sweeps = {"run": list(searches), "searches": searches, "seeds": [0, 1], "metric": "mbleu"}
    study = served.configure(sweeps=sweeps | {"use_winners": True}, table2=["ircot_lb", "trained_pl"])

    study.snakemake("results/table2.csv", "sweeps")

    points, runs = (
        pl.read_csv(study.folder / f"results/{name}.csv") for name in ("sweeps", "sweeps_by_seed")
    )
    assert points.select("search", "n_images", "n_seeds").rows() == [
        (name, 2, 2) for name in ("beta", "beta", "again", "position_width", "position_width")
    ]
    assert runs["method"].n_unique() == 8  # the search `again` repeats no work
    assert len(list(study.folder.glob("results/models/*"))) == 4
    by_point = runs["div1"].to_numpy().reshape(5, 2)
    assert points["div1"].to_list() == pytest.approx(by_point.mean(axis=1))
    assert points["div1_sd"].to_list() == pytest.approx(by_point.std(axis=1, ddof=1))
    for method in runs["method"]:
        assert {name[:3] for name in study.table(f"captions/{method}")["image_id"]} == {"dev"}

    best = {row["search"]: row for row in points.filter("best").to_dicts()}
    assert best["beta"]["mbleu"] == points.filter(search="beta")["mbleu"].min()
    used = read_provenance(study.folder / "results/resolutions/ircot_lb.parquet")
    assert used.settings["beta"] == best["beta"]["beta"]
    adapter = study.table("table2")["model"][1].split()[-1]
    given = read_provenance(study.folder / f"results/models/{adapter}/loss.parquet").settings
    assert (given["settings"]["position_width"], given["seed"]) == (
        best["position_width"]["position_width"],
        0,
    )
    assert Image.open(study.folder / "results/figures/beta.png").width > 1000
    assert "Nothing to be done" in study.snakemake("results/table2.csv").stderr
