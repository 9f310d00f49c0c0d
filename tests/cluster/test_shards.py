import shutil
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from drawing import draw_blocks
from studies import Study
from wisecrack.data.artifacts import ModelRecord, read_provenance
from wisecrack.data.job import Job, models_of
from wisecrack.data.shards import shard_names, shard_of, within_sample
from wisecrack.data.steps import merge
from wisecrack.data.store import digest

TARGETS = ("results/table2.csv", "results/gallery.html", "results/captioned/captions.csv")
METHODS = ["reference", "trained_ce", "simple", "cot", "ircot_ns_lb"]  # between them, every kind of job
SIMPLE = "results/captions/simple.parquet"
slow = pytest.mark.slow


def pictures(count):
    return pl.DataFrame({"sha256": [digest(number) for number in range(count)], "split": "train"})


def test_shards_are_even_and_a_picture_keeps_its_own():
    before, after = (
        pictures(count).select(shard_of(shard_names("train", count, 512))).to_series()
        for count in (3000, 4000)
    )

    assert before.equals(after[:3000])
    assert after.n_unique() == 8
    assert 430 < after.unique_counts().min() <= after.unique_counts().max() < 570


def test_an_empty_shard_credits_no_model(tmp_path):
    shards = []
    for name, ids in {"unnamed": [], "joker": ["a.png"]}.items():
        shards.append(str(tmp_path / f"{name}.parquet"))
        job = Job("ask", {}, "", tmp_path, {}, {"table": shards[-1]})
        job.credit("writer", ModelRecord(name, "hosted"))
        job.write(pl.DataFrame({"image_id": ids}, {"image_id": pl.String}))

    merge(Job("merge", {}, "", tmp_path, {"shards": shards}, {"table": str(tmp_path / "whole.parquet")}))

    assert models_of(tmp_path / "whole.parquet") == {"writer": ModelRecord("joker", "hosted")}


def test_a_new_picture_displaces_one_of_a_sample_at_most():
    samples = [set(within_sample(pictures(count), 10, seed=0)["sha256"]) for count in range(10, 40)]

    assert {len(new - old) for old, new in pairwise(samples)} == {0, 1}
    assert {len(sample) for sample in samples} == {10}


@pytest.fixture(scope="module")
def both(tmp_path_factory, hosted, tiny):
    """One study whole and then in shards. They share a cache, since a batch can change a model's rounding."""
    folder = tmp_path_factory.mktemp("shards")
    whole = hosted(folder / "whole", table2=METHODS, captioner="ircot", cache=str(folder / "cache"))
    models = {name: {"source": str(tiny[name]), "precision": "float32"} for name in ("smolvlm", "siglip")}
    (folder / "models.yaml").write_text(str({"models": models}))
    whole.configure(screen={"by": "teacher"}, penalty={"min_pictures": 2})
    arguments = (*TARGETS, "--configfile", folder / "models.yaml")
    sharded = whole.copy_to(folder / "sharded").configure(shard_size=3)
    whole.snakemake(*arguments)
    sharded.snakemake(*arguments)
    return whole, sharded, arguments


@slow
def test_shards_give_the_same_results(both):
    whole, sharded, _ = both
    results = [study.folder / "results" for study in (whole, sharded)]

    assert not (results[0] / "shards").exists()
    assert len(list(results[1].glob("shards/test-*/captions/simple.parquet"))) == 2
    for target in TARGETS:
        assert (sharded.folder / target).read_bytes() == (whole.folder / target).read_bytes()
    for path in (*results[1].glob("[cr]*s/*.parquet"), *results[1].glob("*.parquet")):
        twin = results[0] / path.relative_to(results[1])
        assert_frame_equal(pl.read_parquet(path), pl.read_parquet(twin))
        assert replace(read_provenance(path), inputs={}) == replace(read_provenance(twin), inputs={})


@slow
def test_every_table_says_what_made_it(both):
    for path in both[1].folder.glob("results/**/*.parquet"):
        made = read_provenance(path)
        assert made.package_version and made.format_version and made.code, path  # noqa: PT018
        assert all(model.revision for model in made.models.values()), path
        if path.parent.name in ("candidates", "resolutions") or path.stem in ("table2", "loss", "simple"):
            assert (bool(made.models), made.seed) == (True, 0), path


@slow
def test_a_new_test_picture_reruns_one_shard_and_nothing_that_learns(both):
    whole, study, arguments = both
    inputs = whole.folder / "inputs"
    draw_blocks(inputs / "pictures/added.png", 999)
    with (inputs / "captions.csv").open("a") as captions:
        captions.write("added.png,wrong ticket boss,1,test\n")

    remade = study.remade_by(*arguments)

    shard = study.table("shards/humor").filter(image_id="added.png")["shard"].item()
    merged = {f"captions/{method}" for method in METHODS} | {"screened"}
    steps = {
        f"{step}/{method}" for step in ("resolutions", "candidates") for method in ("ircot", "ircot_ns_lb")
    }
    assert remade == {
        "references",
        "images",
        "shards/humor",
        "table2",
        "table2_differences",
        "captioned/captions",
    } | merged | {
        f"shards/{shard}/{table}" for table in [*merged, *steps, "steps/description", "descriptions"]
    }
    assert "wrong ticket boss" in study.table("captions/reference")["caption"]
    assert "Nothing to be done" in study.snakemake(*arguments).stderr


@slow
def test_a_study_goes_into_shards_and_back_as_it_changes(hosted, tmp_path):
    study = hosted(tmp_path, captions=None, splits={"train": 0, "dev": 0})
    target = "results/descriptions.parquet"

    for seed, size in enumerate([100, 5, 100]):
        draw_blocks(tmp_path / f"inputs/pictures/{seed}.png", seed)
        remade = study.configure(shard_size=size).remade_by(target)

        assert study.table("descriptions").height == 11 + seed
        assert ("shards/train-0/descriptions" in remade) == (size == 5)  # an empty split has a shard too
    assert "Nothing to be done" in study.snakemake(target).stderr


@slow
def test_an_empty_test_split_is_named(hosted, tmp_path):
    study = hosted(tmp_path, captions=None, splits={"train": 1, "dev": 0}, shard_size=2)

    assert "Error: no picture is in the test split" in study.snakemake(SIMPLE, check=False).stderr


@slow
def test_shards_serve_in_a_module(hosted, project, tmp_path):
    hosted(tmp_path, shard_size=2)
    shutil.move(tmp_path / "config.yaml", tmp_path / "jokes.yaml")
    (tmp_path / "Snakefile").write_text(
        "configfile: 'jokes.yaml'\n"
        f"module jokes:\n    snakefile: {str(project / 'Snakefile')!r}\n    config: config\n"
        "use rule * from jokes as jokes_*\n"
    )
    study = Study(tmp_path, tmp_path, {"PYTHONPATH": str(Path(project, "workflow_scripts"))})

    assert {"shards/test-1/captions/simple", "captions/simple"} <= study.remade_by(SIMPLE)
    assert study.table("captions/simple").height == 4
