"""The default models themselves, from the hub."""

import shutil

import pytest

from studies import Study
from wisecrack.data.demo import DEMO, DEMO_CAPTIONS


@pytest.mark.slow
def test_they_see_the_pictures_and_the_built_in_counts_fit_them(tmp_path):
    subjects = {"cow-moon": "cow", "shark-bathtub": "shark", "snowman-beach": "snowman"}
    (tmp_path / "pictures/cartoons").mkdir(parents=True)
    for name in subjects:
        shutil.copy(DEMO / f"cartoons/{name}.png", tmp_path / "pictures/cartoons")
    study = Study(tmp_path).configure(
        images="pictures",
        captions=str(DEMO_CAPTIONS),
        table2=["reference", "ircot_lb"],
        penalty={"source": "built_in"},
    )

    study.snakemake("results/table2.csv", "results/coco/tokens/smolvlm.parquet")

    for subject, description in zip(
        subjects.values(), study.table("descriptions")["description"], strict=True
    ):
        assert subject in description
    assert study.table("table2")["n_failed"].to_list() == [0, 0]
    assert study.table("table2")["grounding"].min() > 0.5
