"""One flag brings a model: whole commands, against each provider's strict stand-in."""

import os
import re
import shutil
import subprocess
import sys

import polars as pl
import pytest

from drawing import draw_blocks
from loopback_server import LoopbackServer
from studies import write_inputs
from wisecrack.workflow.layers import load_settings, read_config

LOCAL_EYE = "HuggingFaceTB/SmolVLM-500M-Instruct"


@pytest.fixture
def wisecrack(tmp_path):
    """The command, on a machine that has no model and no way to download one."""
    for seed in range(2):
        draw_blocks(tmp_path / f"holiday/{seed}.png", seed)
    # Should a url ever be overlooked, a provider's model then stops for want of its key.
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_API_KEY")}
    environment |= {"XDG_CACHE_HOME": str(tmp_path / "home"), "HF_HUB_CACHE": str(tmp_path / "hub")}

    def run(*arguments, with_torch=True, check=True):
        (tmp_path / "no_torch").mkdir(exist_ok=True)
        (tmp_path / "no_torch/torch.py").write_text("raise SystemExit('torch was imported')")
        path = [str(tmp_path / "no_torch")] * (not with_torch) + [os.environ.get("PYTHONPATH", "")]
        own = environment | {"HF_HUB_OFFLINE": "1", "PYTHONPATH": os.pathsep.join(filter(None, path))}
        command = [sys.executable, "-m", "wisecrack", *arguments]
        finished = subprocess.run(command, cwd=tmp_path, env=own, capture_output=True, text=True)
        assert not check or finished.returncode == 0, finished.stderr[-3000:]
        return finished

    return run


@pytest.fixture
def downloaded(tmp_path, tiny):
    """Lets a tiny model pass for a hub model that was downloaded before."""

    def place(hub_id, kind):
        home, commit = tmp_path / "hub" / f"models--{hub_id.replace('/', '--')}", "a" * 40
        shutil.copytree(tiny[kind], home / "snapshots" / commit)
        (home / "refs").mkdir()
        (home / "refs/main").write_text(commit)

    return place


def dollars(pattern, text):
    return float(re.search(pattern + r" \$([\d.]+)", text)[1])


@pytest.mark.parametrize(
    "model",
    [
        "anthropic:claude-sonnet-5",
        *(
            pytest.param(model, marks=pytest.mark.slow)
            for model in (
                "ollama:qwen3.5:9b",
                "openai:gpt-6-luna",
                "gemini:gemini-3.7-flash",
                "openrouter:qwen/qwen3.5-9b",
                "lmstudio:qwen/qwen3.5-9b",
                "llama.cpp:holiday",  # a name, though a folder has it too
                "vllm:Qwen/Qwen3.5-9B",
            )
        ),
    ],
)
def test_a_hosted_model_captions_with_no_file_no_download_and_no_torch(wisecrack, model):
    provider, _, name = model.partition(":")
    with LoopbackServer(provider=provider) as server:
        server.picture_tokens = 1000
        printed = wisecrack("caption", "holiday", "--model", model, "--url", server.url, with_torch=False)

    assert re.findall(r"^\d.png(?=: )", printed.stdout, re.MULTILINE) == ["0.png", "1.png"]
    assert printed.stderr.startswith(f"{name} at 127.0.0.1 is sent the pictures.\n")
    assert {call.body["model"] for call in server.calls} == {name}
    assert not any("logit_bias" in call.body for call in server.calls)
    assert sum(bool(call.usage) for call in server.calls) <= 2 * 9
    if provider in ("anthropic", "openai", "gemini", "openrouter"):
        likely, spent = dollars("cost about", printed.stderr), dollars("have cost", printed.stderr)
        assert spent / 2 < likely < spent * 3
    else:
        assert "$" not in printed.stderr


def test_a_hosted_writer_is_sent_only_words(wisecrack, downloaded, tmp_path):
    downloaded(LOCAL_EYE, "smolvlm")
    (tmp_path / "unscreened.yaml").write_text("screen: {by: none}")
    with LoopbackServer(provider="openai") as server:
        flags = "--writer", "openai:gpt-6-luna", "--url", server.url, "--config", "unscreened.yaml"
        printed = wisecrack("caption", "holiday", *flags)

    assert printed.stderr.startswith("gpt-6-luna at 127.0.0.1 is sent only words, and no picture.\n")
    assert "Captioned 2 of 2" in printed.stderr
    assert {call.picture for call in server.calls} == {None}


@pytest.mark.slow
def test_a_hub_id_looks_and_writes(wisecrack, downloaded, tmp_path):
    # By its name a small one, since random weights cannot write the list that a large one is asked for.
    downloaded("Qwen/Qwen3.5-0.8B", "qwen")
    (tmp_path / "unscreened.yaml").write_text("screen: {by: none}")

    printed = wisecrack(
        "caption", "holiday/0.png", "--model", "Qwen/Qwen3.5-0.8B", "--config", "unscreened.yaml"
    )

    assert "Captioned 1 of 1" in printed.stderr


def test_a_missing_key_stops_the_command_with_one_line(wisecrack):
    printed = wisecrack("caption", "holiday", "--model", "anthropic:claude-sonnet-5", check=False)

    assert printed.stderr.splitlines()[-1].startswith("Error: set the environment variable ANTHROPIC_API_KEY")


@pytest.mark.slow
def test_table_2_keeps_a_local_resolver_and_student_and_says_so(wisecrack, downloaded, tmp_path):
    downloaded(LOCAL_EYE, "smolvlm")
    downloaded("google/siglip-base-patch16-224", "siglip")
    config = [f"{key}={value}" for key, value in write_inputs(tmp_path).items()]
    config += ["table2=[simple,ircot,ircot_lb,ircot_res]", "candidates=3", "penalty.min_pictures=2"]
    with LoopbackServer(provider="gemini") as server:
        config += ["model=gemini:gemini-3.7-flash", f"url={server.url}"]
        printed = wisecrack("run", "--cores", "2", "results/table2.csv", "--config", *config)

    assert pl.read_parquet(tmp_path / "results/table2.parquet")["model"].to_list() == [
        *["gemini-3.7-flash"] * 2,
        LOCAL_EYE,
        f"{LOCAL_EYE} + LoRA resolutions_ce",
    ]
    assert f"The resolver {LOCAL_EYE} runs on this machine for ircot_lb.\n" in printed.stderr
    assert f"The student {LOCAL_EYE} runs on this machine for ircot_res.\n" in printed.stderr
    assert dollars("Table 2 should cost about", printed.stderr) > 0
    assert pl.read_csv(tmp_path / "results/cost.csv")["cost"].sum() > 0


def test_init_writes_the_flags_but_not_a_wrong_one(wisecrack, tmp_path):
    assert "did you mean ollama?" in wisecrack("init", "--model", "olama:a", check=False).stderr

    wisecrack("init", "--preset", "gpu", "--writer", "ollama:qwen3.5:9b", "--url", "http://box:11434/v1")

    settings = load_settings(read_config(tmp_path / "config.yaml"))
    assert (settings.model_name("eye"), settings.model("writer").server.url) == (
        "qwen",
        "http://box:11434/v1",
    )
