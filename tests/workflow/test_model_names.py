import socket
import string

import pytest
import yaml
from hypothesis import given, settings, strategies

from wisecrack.errors import WisecrackError
from wisecrack.workflow.layers import load_settings

BOX = "http://box:1234/v1"
CLAUDE = "anthropic:claude-sonnet-5"


def test_model_is_the_eye_and_the_writer_as_teacher_is():
    loaded = load_settings({"writer": "smollm"}, {"model": "ollama:qwen3.5:9b"})
    eye = loaded.model("eye")

    assert loaded == load_settings({"writer": "smollm"}, {"teacher": "ollama:qwen3.5:9b"})
    assert eye == loaded.model("writer") == loaded.model("teacher")
    assert (eye.source, eye.server.url, eye.server.is_paid) == (
        "qwen3.5:9b",
        "http://localhost:11434/v1",
        False,
    )
    assert loaded.model("resolver").runs_here
    assert loaded.model("student").runs_here


def test_a_hub_id_a_folder_and_a_configured_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("mine", "smollm"):
        (tmp_path / name).mkdir()

    loaded = load_settings({"eye": "Qwen/Qwen3.5-4B", "writer": "mine", "resolver": "smollm"})

    sources = [loaded.model(role).source for role in ("eye", "writer", "resolver")]
    assert sources == ["Qwen/Qwen3.5-4B", "mine", "HuggingFaceTB/SmolLM2-1.7B-Instruct"]
    assert load_settings({"preset": "gpu", "model": "Qwen/Qwen3.5-9B"}).teacher == "qwen"


@settings(max_examples=15)
@given(strategies.lists(strategies.text(string.punctuation + "aé9", min_size=1), min_size=2, max_size=2))
def test_any_two_names_reach_the_server_whole_and_survive_a_round_trip(names):
    loaded = load_settings({"eye": f"vllm:{names[0]}", "writer": f"vllm:{names[1]}"})

    assert [loaded.model(role).source for role in ("eye", "writer")] == names
    assert load_settings(loaded.model_dump()) == loaded


def test_a_url_is_for_the_models_that_were_named_with_it_or_last():
    def urls(*layers):
        return [load_settings(*layers).model(role).server.url for role in ("eye", "writer")]

    own = "https://api.anthropic.com/v1"
    assert urls({"model": "ollama:a"}, {"url": BOX}) == [BOX, BOX]
    assert urls({"model": "ollama:a", "url": BOX}, {"writer": CLAUDE}) == [BOX, own]
    assert urls({"eye": "ollama:a", "writer": CLAUDE, "url": BOX}) == [BOX, own]
    assert urls({"model": "ollama:a", "url": BOX}, {"model": CLAUDE}) == [own, own]


@pytest.mark.parametrize(
    "word", ["openai:gpt-6-luna", CLAUDE, "gemini:gemini-3.7-flash", "openrouter:qwen/qwen3.5-9b"]
)
def test_a_price_comes_from_the_table_without_the_network_or_from_the_user(word, monkeypatch):
    monkeypatch.delattr(socket, "socket")
    listed = load_settings({"model": word}).model("eye").server.price
    own = {"models": {word: {"server": {"price": {"input": 77, "output": 99}}}}}

    assert 0 < listed.input < listed.output < 50
    assert load_settings(own, {"model": word}).model("eye").server.price.input == 77
    assert load_settings(own) == load_settings()


def test_an_unknown_price_is_refused_with_a_line_that_mends_it():
    named = {"model": "anthropic:claude-unheard-of"}
    with pytest.raises(WisecrackError, match="no price is known for claude-unheard-of") as caught:
        load_settings(named)

    line = yaml.safe_load(str(caught.value).partition("config file: ")[2])
    assert load_settings(line, named).model("eye").server.price.output == 5


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({"model": "olama:a"}, "did you mean ollama?"),
        ({"model": "qwen3.5:9b"}, "write ollama:qwen3.5:9b"),
        ({"writer": "ollama:"}, "names no model"),
        ({"eye": "./nowhere/at/all"}, "is no folder, hub id"),
        ({"model": ""}, "is no folder, hub id"),
        ({"model": ["a"]}, "teacher is ['a']"),
        ({"model": "Qwen/Qwen3.5-4B", "url": BOX}, "such as vllm:NAME"),
        ({"eye": "ollama:a", "writer": "vllm:b", "url": BOX}, "one url cannot serve"),
        ({"model": "ollama:a", "url": "box:11434"}, "url must look like"),
        ({"model": "openai:gpt-6-luna", "url": "https://llm.example.org/v1"}, "no price is known"),
    ],
)
def test_a_wrong_name_gets_one_line(config, words):
    with pytest.raises(WisecrackError) as caught:
        load_settings(config)
    assert words in str(caught.value)
    assert "\n" not in str(caught.value)
