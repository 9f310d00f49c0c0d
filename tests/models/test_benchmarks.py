import subprocess
import sys
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
# What wisecrack and its tests depend on and a bare GPU node lacks.
ABSENT = """datasets pillow_heif platformdirs polars pyarrow pydantic scipy sentencepiece skimage snakemake
torchvision"""

pytestmark = pytest.mark.slow


@pytest.fixture
def benchmark(tmp_path, monkeypatch):
    hide = f"import sys; sys.modules.update(dict.fromkeys({ABSENT.split()}))"
    (tmp_path / "sitecustomize.py").write_text(hide)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    return lambda name, *options: subprocess.check_output(
        [sys.executable, BENCHMARKS / name, *options], text=True
    )


@pytest.mark.parametrize("name", ["loss.py", "lora_step.py"])
def test_the_training_benchmarks_run_on_a_bare_node(benchmark, name):
    assert benchmark(name, "--tiny").endswith("x\n")


def test_the_generation_benchmark_runs_on_a_bare_node(benchmark, tiny):
    assert benchmark("generation.py", "--tiny", "--pictures", "2").count("x\n") == 2
    assert benchmark("generation.py", "--model", tiny["smolvlm"], "--pictures", "1").count("x\n") == 2
