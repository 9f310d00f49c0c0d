"""Which layer of the config decides on a model, and on where it is."""

import pytest
import yaml
from click.testing import CliRunner

from drawing import draw_blocks
from studies import Study as Run
from wisecrack.cli.main import main
from wisecrack.workflow.hosting import announce_run
from wisecrack.workflow.layers import DEFAULTS, load_settings, read_config
from wisecrack.workflow.study import Study

GATEWAY = "http://127.0.0.1:8123/v1"


def test_the_command_line_wins_over_a_config_files_model_and_address(tmp_path):
    (tmp_path / "cloud.yaml").write_text(yaml.safe_dump({"model": "vllm:big", "url": GATEWAY}))

    def planned(setting):
        arguments = ("results/captions/simple.parquet", "--dry-run", "--configfile", "cloud.yaml", "--config")
        return Run(tmp_path).snakemake(*arguments, setting).stdout

    assert "checkpoints/vllm-big" not in planned("teacher=smolvlm")
    assert "checkpoints/vllm-big" in planned("seed=1")


def test_another_model_of_the_same_provider_keeps_its_address_and_no_other_gets_it():
    def url(word):
        return load_settings({"model": "vllm:a", "url": GATEWAY}, {"model": word}).model("eye").server.url

    assert (url("vllm:b"), url("ollama:b")) == (GATEWAY, "http://localhost:11434/v1")


def test_a_copy_of_the_defaults_counts_only_where_it_was_edited():
    hosted = load_settings(read_config(DEFAULTS) | {"model": "ollama:x"})
    quick = load_settings(read_config(DEFAULTS) | {"seed": 3}, {"preset": "quick"})

    assert (hosted.model("writer").source, hosted.model_name("resolver")) == ("x", "smolvlm")
    assert (quick.model_name("writer"), quick.seed) == ("smolvlm", 3)


def test_our_adapter_stays_with_its_own_model():
    assert load_settings({"models": {"smollm3": {"precision": "auto"}}}).models["smollm3"].adapter
    assert not load_settings({"models": {"smollm3": {"source": "me/other"}}}).models["smollm3"].adapter


@pytest.mark.parametrize(
    ("hub_id", "style"),
    [("Qwen/Qwen3.5-4B", "joint"), ("Qwen/Qwen3.5-0.8B", "stepwise"), ("a/SmolVLM2-2.2B", "stepwise")],
)
def test_a_large_model_from_the_hub_is_asked_for_lists(hub_id, style):
    assert load_settings({"model": hub_id}).model("writer").style == style


def test_the_keys_of_hand_set_weights_are_passed_over_with_a_warning(caplog):
    assert load_settings({"pooled": {"samples": 5, "weights": {"funny": 1}}}).pooled.samples == 5
    assert "ignores weights" in caplog.text


def test_a_hosted_model_is_announced_even_if_table_2_has_a_fault_or_no_use_for_it(capsys):
    spare = {"source": "spare", "server": {"url": GATEWAY}}

    announce_run(Study(load_settings({"model": "vllm:a", "resolver": "vllm:a", "models": {"spare": spare}})))

    said = capsys.readouterr().err.splitlines()
    assert sorted(line.split()[0] for line in said if "may be sent the pictures" in line) == ["a", "spare"]


def test_a_correction_that_the_captioner_would_not_read_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    draw_blocks(tmp_path / "photos/a.png", 0)
    (tmp_path / "fixes.csv").write_text("image,description,incongruity\na.png,,It is in a bowl.\n")

    done = CliRunner().invoke(main, ["caption", "photos", "--corrections", "fixes.csv"])

    assert "corrects incongruity, and joke has only description" in done.output
