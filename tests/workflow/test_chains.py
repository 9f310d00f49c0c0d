"""A chain of the user's own, from YAML and prompts alone."""

import json
import subprocess
import sys

import polars as pl
import pytest
import yaml

from studies import Study, chains_in

PROMPTS = {
    "ideas": "{{ description }}\nGive {{ count }} ideas as a numbered list.",
    "pun": "Write a pun on this: {{ idea }}",
}
STEPS = [
    {"name": "description", "model": "eye", "prompt": "description"},
    {"name": "idea", "model": "writer", "prompt": "ideas", "count": 3},
    {"name": "caption", "model": "writer", "prompt": "pun"},
]


@pytest.fixture
def puns(served, talker):
    (served.folder / "prompts").mkdir()
    for name, question in PROMPTS.items():
        (served.folder / f"prompts/{name}.yaml").write_text(yaml.safe_dump({"question": question}))
    models = yaml.safe_load((served.folder / "config.yaml").read_text())["models"]
    return served.configure(
        models=models | {"wit": {"source": "wit-1", "server": {"url": talker.url}}},
        writer="wit",
        prompts="prompts",
        methods={"puns": {"kind": "chain", "steps": STEPS}},
        table2=["simple", "puns"],
        screen={"by": "none"},
    )


def wisecrack(study, *arguments):
    command = [sys.executable, "-m", "wisecrack", *arguments]
    return subprocess.run(command, cwd=study.folder, capture_output=True, text=True)


def test_it_gets_a_row_a_gallery_an_estimate_and_an_explanation(puns, talker):
    puns.snakemake("results/cost_estimate.csv", "results/gallery.html")

    assert puns.table("table2").select("method", "model", "teacher").row(1) == ("puns", "wit-1", "talker-1")
    assert {call.body["model"] for call in talker.calls if call.picture} == {"talker-1"}
    estimated, spent = (
        pl.read_csv(puns.folder / f"results/{name}.csv") for name in ("cost_estimate", "cost")
    )
    assert dict(estimated.select("step", "requests").rows()) == dict(spent.select("step", "requests").rows())

    ideas = puns.table("steps/puns/idea").filter(image_id="test6.png")["idea"].to_list()
    description = puns.table("steps/puns/description").filter(image_id="test6.png")["description"].item()
    caption = puns.table("captions/puns").filter(image_id="test6.png").row(0, named=True)
    page = puns.folder / "results/gallery.html"
    assert "compare a method with Simple prompt, the baseline" in page.read_text()
    plain, shown = chains_in(page)[1]
    assert plain["scene"] == plain["lists"] == []
    assert shown["scene"] == [{"name": "description", "text": description}]
    assert shown["lists"] == [{"name": "idea", "texts": ideas, "chosen": caption["idea"]}]

    why = json.loads(wisecrack(puns, "why", "test6.png", "--method", "puns", "--json").stdout)
    assert (why["caption"], why["method"]) == (caption["caption"], "puns")
    assert [step["step"] for step in why["steps"]] == ["description", "idea", *["caption"] * 3, "selection"]
    assert {step["prompt"] for step in why["steps"][2:5]} == {
        f"Write a pun on this: {idea}" for idea in ideas
    }
    assert (why["steps"][0]["model"], why["steps"][0]["sampling"]["max_tokens"]) == ("talker-1", 500)
    assert description in wisecrack(puns, "why", "test6.png", "--method", "puns").stdout
    assert "did you mean puns?" in wisecrack(puns, "why", "test6.png", "--method", "pnus").stderr

    (puns.folder / "prompts/pun.yaml").write_text("question: 'Rhyme with {{ idea }}'")
    assert puns.remade_by("results/captions/puns.parquet") == {"candidates/puns", "captions/puns"}


def test_any_step_can_be_corrected_also_in_shards(puns, talker):
    rows = [
        "image,description,idea,puns.caption",
        "test6.png,A cow.,,",
        "test7.png,,rent,",
        "test7.png,,diet,",
    ]
    (puns.folder / "fixes.csv").write_text("\n".join([*rows, "test8.png,,,Mine."]))
    puns.snakemake("results/captions/puns.parquet")  # a trace from before the shards must not show

    puns.configure(corrections="fixes.csv", shard_size=2).snakemake(
        "results/captions/puns.parquet", "results/candidates/puns.parquet"
    )

    assert any(call.prompt.startswith("A cow.\nGive 3 ideas") for call in talker.calls)
    assert puns.table("candidates/puns").filter(image_id="test7.png")["idea"].to_list() == ["rent", "diet"]
    assert puns.table("captions/puns").filter(image_id="test8.png")["caption"].item() == "Mine."
    why = json.loads(wisecrack(puns, "why", "test7.png", "--method", "puns", "--json").stdout)
    assert [step["model"] for step in why["steps"]] == ["talker-1", "a correction", *["wit-1"] * 3]

    (puns.folder / "fixes.csv").write_text("\n".join([*rows, "test8.png,,,Mine again."]))
    remade = puns.remade_by("results/captions/puns.parquet")
    assert puns.table("captions/puns").filter(image_id="test8.png")["caption"].item() == "Mine again."
    assert sum(name.endswith("/captions/puns") for name in remade) == 1


def test_it_can_be_the_captioner(puns, inputs):
    picture = f"{inputs['images']}/test6.png"

    done = wisecrack(puns, "caption", picture, "--method", "puns", "--config", "config.yaml", "--out", "out")

    (row,) = pl.read_csv(puns.folder / "out/captions.csv").to_dicts()
    assert done.stdout.startswith(f"test6.png: {row['caption']}\n")
    assert row["idea"]
    assert row["description"]
    assert wisecrack(puns, "why", picture).stdout.endswith(f"test6.png (puns): {row['caption']}\n")


def test_a_method_that_is_not_run_stops_nothing(served):
    served.configure(student="talker")

    served.snakemake("results/captions/simple.parquet", "--dry-run")

    assert "cannot be trained" in served.snakemake("results/table2.csv", "--dry-run", check=False).stderr


@pytest.mark.slow
def test_a_text_only_model_writes_resolves_under_a_bias_and_learns(tmp_path, tiny, inputs):
    sources = {"smolvlm": tiny["smolvlm"], "wit": tiny["text_chat"]}
    study = Study(tmp_path / "study").configure(
        **inputs,
        models={name: {"source": str(source)} for name, source in sources.items()},
        **dict.fromkeys(["writer", "resolver", "student"], "wit"),
        candidates=3,
        penalty={"min_pictures": 2},
    )

    study.snakemake("results/captions/ircot_ns_lb.parquet")

    assert study.table("captions/ircot_ns_lb").filter(status="ok").height == 3
    why = json.loads(wisecrack(study, "why", "test6.png", "--method", "ircot_ns_lb", "--json").stdout)
    assert {(step["step"], step["model"], step["picture_shown"], step["beta"]) for step in why["steps"]} == {
        ("description", "tiny-smolvlm", True, 0),
        ("incongruity", "tiny-smolvlm", True, 0),
        ("resolution", "tiny-text_chat + LoRA resolutions_ns1", False, 50),
        ("caption", "tiny-text_chat", False, 0),
        ("selection", "tiny-text_chat", False, 0),
    }
