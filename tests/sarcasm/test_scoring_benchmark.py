import re
import subprocess
import sys
from pathlib import Path

import pytest

import tiny_judges

BENCHMARK = Path(__file__).parents[2] / "benchmarks/scoring.py"


@pytest.mark.slow
def test_it_runs_and_both_ways_agree_in_float32(tmp_path):
    options = {
        "relevance": tiny_judges.make_clip(tmp_path / "clip"),
        "contradiction": tiny_judges.make_nli(tmp_path / "nli"),
        "grammar": tiny_judges.make_bert(tmp_path / "bert", positions=128),
    }
    command = [sys.executable, BENCHMARK, *(f"--{factor}={folder}" for factor, folder in options.items())]
    differences = re.findall(r"float32 .* at most (\S+)", subprocess.check_output(command, text=True))
    assert list(map(float, differences)) == pytest.approx([0, 0, 0], abs=1e-4)
