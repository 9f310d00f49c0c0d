"""Real Snakemake runs on tiny models, and what they leave behind."""

import base64
import gzip
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl
import yaml

from drawing import draw_blocks

PROJECT = Path(__file__).parents[1]
SPLITS = ["train"] * 4 + ["dev"] * 2 + ["test"] * 3
THINGS = "cat dog fish cow moon beach snow hat boat tree".split()  # noqa: SIM905


@dataclass
class Study:
    folder: Path
    project: Path = PROJECT
    environment: dict = field(default_factory=dict)

    def snakemake(self, *arguments, check=True):
        command = [
            sys.executable,
            "-m",
            "snakemake",
            "-s",
            self.project / "Snakefile",
            "--cores",
            "8",
            *arguments,
        ]
        environment = os.environ | {"PYTHONPATH": str(self.project / "workflow_scripts")} | self.environment
        finished = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)
        assert not check or finished.returncode == 0, finished.stderr[-4000:]
        return finished

    def remade_by(self, *arguments):
        """Run, and name the tables that were written."""
        before = self._tables()
        self.snakemake(*arguments)
        return {name for name, written in self._tables().items() if before.get(name) != written}

    def configure(self, **settings):
        path = self.folder / "config.yaml"
        config = yaml.safe_load(path.read_text()) if path.exists() else {"preset": "quick"}
        self.folder.mkdir(parents=True, exist_ok=True)
        path.write_text(yaml.safe_dump(config | settings, sort_keys=False))
        return self

    def table(self, name):
        return pl.read_parquet(self.folder / "results" / f"{name}.parquet", glob=False)

    def cached(self, kind):
        """The cache's entries, each with the time that it was made."""
        return {
            (path.name, path.stat().st_mtime_ns) for path in (self.folder / "cache/v1" / kind).glob("*/*")
        }

    def copy_to(self, folder):
        return Study(shutil.copytree(self.folder, folder), self.project)

    def with_own_project(self):
        """The same study, run from a copy of the source that may be edited."""
        project = self.folder / "project"
        for part in ("envs", "rules", "resources", "profiles", "workflow_scripts"):
            shutil.copytree(self.project / part, project / part)
        for part in ("Snakefile", "config.yaml"):
            shutil.copy2(self.project / part, project / part)
        return Study(self.folder, project)

    def _tables(self):
        results = self.folder / "results"
        tables = (path for path in results.rglob("*.parquet") if results / "traces" not in path.parents)
        return {str(path.relative_to(results).with_suffix("")): path.stat().st_mtime_ns for path in tables}


def chains_in(page):
    """For each picture, what a gallery shows of each method's steps."""
    packed = re.search('id="packed-chains">(.*?)</script>', page.read_text())[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


def write_inputs(folder):
    """Nine pictures with captions and splits, a broken one, and a COCO file. Gives their settings."""
    rows = []
    for index, split in enumerate(SPLITS):
        name = draw_blocks(folder / "pictures" / f"{split}{index}.png", 100 + index).name
        rows += [
            (name, f"the {THINGS[index]} is late again", 1, split),
            (name, f"happy {THINGS[index]} party", 2, split),
        ]
    (folder / "pictures" / "broken.jpg").write_text("<html>404</html>")
    pl.DataFrame(rows, ["image", "caption", "score", "split"], orient="row").write_csv(
        folder / "captions.csv"
    )
    annotations = [
        {"image_id": index // 2, "caption": f"A big {thing}."} for index, thing in enumerate(THINGS)
    ]
    (folder / "coco.json").write_text(json.dumps({"annotations": annotations}))
    names = {"images": "pictures", "captions": "captions.csv", "coco_captions": "coco.json"}
    return {key: str(folder / name) for key, name in names.items()}


def tiny_settings(tiny):
    """SmolVLM teaches and LLaVA learns, so that one run has both architectures and two tokenizers."""
    models = {
        name: {"source": str(tiny[name]), "precision": "float32"}
        for name in ("smolvlm", "llava", "siglip", "e5")
    }
    return {"models": models, "student": "llava", "candidates": 4, "penalty": {"min_pictures": 2}}
