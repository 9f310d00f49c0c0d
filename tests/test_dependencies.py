import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

from studies import PROJECT
from wisecrack.workflow import conda

DECLARED = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
NEEDED = [Requirement(line) for line in DECLARED["dependencies"]]
PINS = dict(line.split("==") for line in (PROJECT / "envs/constraints.txt").read_text().splitlines()[1:])


@pytest.mark.parametrize("needed", NEEDED, ids=lambda needed: needed.name)
def test_a_dependency_is_pinned_within_its_bounds(needed):
    assert PINS[needed.name] in needed.specifier


def test_the_conda_environment_has_the_dependencies_at_their_pins(tmp_path, monkeypatch):
    monkeypatch.setattr(conda, "requires", lambda _: [*DECLARED["dependencies"], "ruff; extra == 'dev'"])

    environment = yaml.safe_load(Path(conda.conda_environment(tmp_path)).read_text())

    names = [needed.name for needed in NEEDED if not needed.name.startswith("snakemake")]
    assert environment["dependencies"][-1] == {"pip": [f"{name}=={PINS[name]}" for name in names]}
    assert environment["channels"] == ["conda-forge"]


@pytest.mark.slow
def test_the_lower_bounds_install_together(tmp_path):
    oldest = tmp_path / "oldest.txt"
    extras = [line for extra in ("ptb", "yolo") for line in DECLARED["optional-dependencies"][extra]]
    oldest.write_text("\n".join(DECLARED["dependencies"] + extras).replace(">=", "=="))

    resolved = subprocess.run(
        [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--system-certs", oldest],
        env=os.environ | {"UV_CACHE_DIR": str(tmp_path / "cache")},
        capture_output=True,
        text=True,
    )

    assert resolved.returncode == 0, resolved.stderr
