"""Each preset's whole DAG, with tiny models in place of its own and loopback in place of the network."""

import polars as pl
import pytest

from loopback_server import LoopbackServer
from loopback_sources import serve_sources
from studies import Study

pytestmark = pytest.mark.slow


@pytest.fixture
def run(tmp_path, tiny, inputs):
    with LoopbackServer() as server, serve_sources(tmp_path / "sources") as sources:

        def run(preset, stand_ins, **settings):
            # Random weights cannot write a numbered list.
            models = {
                name: {"source": str(tiny[kind]), "prompting": "stepwise"} for name, kind in stand_ins.items()
            }
            models |= {name: {"source": str(tiny[name])} for name in ("siglip", "e5")}
            if preset != "gpu":
                models["gpt"] = {"server": {"url": server.url, "price": {"input": 1, "output": 1}}}
            study = Study(tmp_path / "study").configure(
                models=models, datasets=sources.config, penalty={"min_pictures": 2}, **settings
            )
            study.snakemake("--config", f"preset={preset}")
            table = pl.read_csv(study.folder / "results/table2.csv")
            return study, {row["method"]: row for row in table.iter_rows(named=True)}, server

        yield run


def test_gpu(run, inputs):
    _, rows, server = run(
        "gpu", {"qwen": "qwen", "llava_7b": "llava"}, images=inputs["images"], captions=inputs["captions"]
    )

    assert [row["n_images"] for row in rows.values()] == [3] * 9
    assert (rows["ircot_lb"]["model"], rows["ircot_ns"]["model"]) == (
        "tiny-qwen",
        "tiny-llava + LoRA resolutions_ns5",
    )
    assert not server.calls


def test_openai(run, inputs):
    _, rows, server = run("openai", {"smolvlm": "smolvlm"}, **inputs)

    assert [row["n_images"] for row in rows.values()] == [3] * 10
    assert (rows["ircot"]["model"], rows["ircot_lb"]["model"]) == ("gpt-6-luna", "tiny-smolvlm")
    assert not any("logit_bias" in call.body for call in server.calls)


def test_paper(run):
    llavas = dict.fromkeys(["llava_7b", "llava_13b", "llava_13b_stepwise"], "llava")

    study, rows, _ = run("paper", llavas, resolution_pictures=4)

    assert [(row["n_images"], row["n_failed"]) for row in rows.values()] == [(7, 0)] * 10
    assert rows["reference"]["paper_label"] == "Human"
    assert rows["ircot_lb_control"]["model"] == rows["ircot_lb"]["model"] == "tiny-llava"
    assert (rows["trained_ce"]["training_samples"], rows["ircot_res"]["training_samples"]) == (14, 4 * 20)
    study.snakemake("results/descriptions.parquet", "--config", "preset=paper")
    assert study.table("descriptions").height == 7 + 2 + 4
    assert pl.read_csv(study.folder / "results/cost.csv")["cost"].sum() > 0
    assert "Nothing to be done" in study.snakemake("--config", "preset=paper").stderr
